"""Walks along each row and each column, and settles a run when the colour changes."""

EMPTY = 0


def resolve(rows: list[list[int]]) -> dict[str, object]:
    height, width = len(rows), len(rows[0])
    lines = [[(row, column) for column in range(width)] for row in range(height)]
    lines += [[(row, column) for row in range(height)] for column in range(width)]
    cleared: set[tuple[int, int]] = set()
    specials = 0
    for line in lines:
        colours = [rows[row][column] for row, column in line]
        start = 0
        for end in range(1, len(line) + 1):
            if end < len(line) and colours[end] == colours[start]:
                continue
            if colours[start] != EMPTY and end - start >= 3:
                cleared.update(line[start:end])
                specials += end - start >= 4
            start = end
    return {"cleared": cleared, "specials": specials}
