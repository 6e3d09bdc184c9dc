"""Whole-mask operations on bit sets of any number of words."""

from parsimon.jit.bits import ZERO, Words, popcount, trailing_zeros
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range


@kernel(inline=True)
def count_bits(mask: Words) -> int:
    count = 0
    for word in short_range(len(mask)):
        count += popcount(mask[word])
    return count


@kernel(inline=True)
def overlap(left: Words, right: Words) -> bool:
    word = 0
    while word < len(left) and not left[word] & right[word]:
        word += 1
    return word < len(left)


@kernel(inline=True)
def lies_within(smaller: Words, row: Words) -> bool:
    outside = ZERO
    for word in short_range(len(row)):
        outside |= smaller[word] & ~row[word]
    return outside == ZERO


@kernel(inline=True)
def lowest_bit(mask: Words) -> int:
    """The position of the lowest one; -1 if there is none."""
    for word in short_range(len(mask)):
        if mask[word]:
            return 64 * word + trailing_zeros(mask[word])
    return -1


@kernel(inline=True)
def copy_mask(source: Words, target: Words) -> None:
    for word in short_range(len(source)):
        target[word] = source[word]


@kernel(inline=True)
def clear_mask(mask: Words) -> None:
    for word in short_range(len(mask)):
        mask[word] = ZERO


@kernel(inline=True)
def keep_bits(mask: Words, kept: Words) -> None:
    for word in short_range(len(mask)):
        mask[word] &= kept[word]


@kernel(inline=True)
def narrow_down(mask: Words, kept: Words) -> bool:
    """`keep_bits`, in vectors for a long mask. Returns whether any bit is left."""
    left = ZERO
    if len(mask) > 8:
        for word in range(len(mask)):
            mask[word] &= kept[word]
            left |= mask[word]
    else:
        for word in short_range(len(mask)):
            mask[word] &= kept[word]
            left |= mask[word]
    return left != ZERO


@kernel(inline=True)
def add_bits(mask: Words, added: Words) -> None:
    for word in short_range(len(mask)):
        mask[word] |= added[word]


@kernel(inline=True)
def drop_bits(mask: Words, dropped: Words) -> None:
    for word in short_range(len(mask)):
        mask[word] &= ~dropped[word]


@kernel(inline=True)
def shared_bits(masks: Words, picked: Words, among: Words, shared: Words) -> None:
    """Leave in `shared` the bits of `among` that all the `picked` masks hold."""
    copy_mask(among, shared)
    for number in each_bit(picked):
        if not narrow_down(shared, masks[number]):
            break


@kernel(inline=True)
def promote_bits(fewer: Words, more: Words, holding: Words) -> None:
    """Count one more hit: bits of `holding` leave `more`, and move up into it from `fewer`."""
    if len(holding) > 8:
        for word in range(len(holding)):
            more[word] ^= (more[word] ^ fewer[word]) & holding[word]
            fewer[word] &= ~holding[word]
    else:
        for word in short_range(len(holding)):
            more[word] ^= (more[word] ^ fewer[word]) & holding[word]
            fewer[word] &= ~holding[word]
