from parsimon.wording import percent, whole_percent


def test_a_share_short_of_all_never_reads_as_100_per_cent():
    shares = (0, 0.936, 0.999, 0.9996, 0.999_999_96, 1)
    assert list(map(percent, shares)) == ["0.0%", "93.6%", "99.9%", "99.96%", "99.999996%", "100%"]
    assert list(map(whole_percent, (0, 0.001, 0.999, 1))) == ["0%", "<1%", ">99%", "100%"]
