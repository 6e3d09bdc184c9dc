from xml.etree import ElementTree

import matplotlib
import pytest

from parsimon import InputError
from parsimon.report.figures import figure_svg, new_figure, save_figure

AWKWARD = [r"$\nonsense$", "from $5 to $10", "<b>&</b>", "体温"]


def bars(names=("a", "b")):
    with new_figure() as (figure, [axes]):
        axes.barh(names, [10**power for power in range(len(names))])
        axes.set(title=names[0], xscale="log")
    return figure


def texts(figure):
    return {text.strip() for text in ElementTree.fromstring(figure_svg(figure)).itertext()}


@pytest.mark.filterwarnings("error")
def test_labels_stay_text_whatever_the_users_settings():
    with matplotlib.rc_context({"text.usetex": True}):
        assert texts(bars(AWKWARD)) >= {*AWKWARD, "1,000"}
        assert matplotlib.rcParams["text.parse_math"]


def test_the_same_plot_gives_the_same_svg():
    assert figure_svg(bars()) == figure_svg(bars())


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_names_the_format(tmp_path, name, start):
    save_figure(bars(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_unknown_suffix_leaves_the_file_alone(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("kept")
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        save_figure(bars(), table)
    assert table.read_text() == "kept"
