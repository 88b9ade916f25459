"""Model-drawn digits, for measuring how drawings are read. Nothing was tuned on them; keep it so.

A drawing is strokes separated by `/`. A stroke is points `xy`, each coordinate 0 to 9, from the top left.
The first three of a digit are angular, as a keyboard makes them, and the last three rounder, as by mouse.
"""

from itertools import pairwise

import numpy as np

from perceptron_tui.core.data.drawing import rasterize_line

SIDE = 28
DRAWINGS = {
    0: (
        "00 90 99 09 00",
        "30 60 92 97 69 39 07 02 30",
        "10 80 91 98 89 19 08 01 10",
        "50 21 03 06 18 49 78 95 92 70 50",
        "60 31 14 07 29 59 87 94 81 60 41",
        "40 11 04 17 39 69 88 95 82 61 30",
    ),
    1: ("40 49", "22 50 59", "31 50 59/29 79", "60 54 39", "40 43 56 59", "23 41 60 55 59"),
    2: (
        "00 90 94 04 09 99",
        "02 30 60 92 93 09 99",
        "10 70 91 93 75 25 07 09 99",
        "12 21 50 71 83 65 37 09 58 99",
        "11 40 70 82 75 48 19 07 26 57 99",
        "02 20 50 72 64 18 19 89",
    ),
    3: (
        "00 90 99 09/24 94",
        "01 20 70 91 93 74 34/74 96 98 79 29 08",
        "00 90 44 74 96 97 69 09",
        "11 40 71 82 63 34 75 96 88 49 08",
        "10 50 81 73 44 85 87 68 39 19",
        "12 31 60 81 82 54 44 74 96 78 59 29 07",
    ),
    4: (
        "00 05 95/90 99",
        "79 70 06 96",
        "10 14 94/60 69",
        "20 13 05 45 94/71 75 69",
        "50 23 06 56 96/72 69",
        "10 03 15 55 84/80 84 89",
    ),
    5: (
        "90 00 04 94 99 09",
        "90 10 14 64 96 97 69 19",
        "80 00 03 73 95 98 79 29 08",
        "90 30 14 43 74 86 78 49 08",
        "20 14 54 85 87 59 29 07/20 90",
        "91 60 21 23 64 86 68 39 08",
    ),
    6: (
        "90 00 09 99 95 05",
        "70 30 02 08 29 79 98 96 74 04",
        "60 04 07 39 69 97 96 75 05",
        "70 41 14 07 29 69 97 85 55 17",
        "50 22 05 18 49 88 96 64 35 17",
        "81 60 31 13 16 28 59 88 86 55 26",
    ),
    7: (
        "00 90 99",
        "00 90 92 39",
        "02 00 90 45 49",
        "01 40 90 64 39",
        "00 80 75 59/35 95",
        "11 51 90 73 56 49",
    ),
    8: (
        "00 90 99 09 00/04 94",
        "20 70 91 93 74 24 06 08 29 79 98 96 74/24 03 01 20",
        "10 80 82 07 09 99 97 12 10",
        "50 21 12 44 76 88 49 18 16 54 82 71 50",
        "40 11 23 54 83 81 40/54 15 07 39 69 97 85 54",
        "81 60 30 22 55 77 59 29 07 35 73 81",
    ),
    9: (
        "94 04 00 90 99",
        "94 24 03 01 20 70 91 97 69 19",
        "95 05 00 90 99 09",
        "81 50 21 03 24 54 82 85 79",
        "82 60 30 11 13 35 64 82 76 59",
        "91 60 20 02 14 54 92 95 78 49 28",
    ),
}


def render_drawing(drawing, top, left, height, width):
    """A canvas with the drawing in one-cell strokes, stretched over this box."""
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    for stroke in drawing.split("/"):
        cells = [
            (top + round(int(y) * (height - 1) / 9), left + round(int(x) * (width - 1) / 9))
            for x, y in stroke.split()
        ]
        for start, end in pairwise(cells):
            canvas[tuple(zip(*rasterize_line(start, end), strict=True))] = 1
    return canvas


def generate_placed_drawings(drawings, copies, seed):
    """Canvases and their digits: each drawing several times, at a random size, shape and position."""
    random = np.random.RandomState(seed)
    canvases, digits = [], []
    for digit, styles in drawings.items():
        for drawing in styles * copies:
            height = random.randint(7, SIDE + 1)
            width = max(4, round(height * random.uniform(0.5, 0.8)))
            top, left = random.randint(SIDE - height + 1), random.randint(SIDE - width + 1)
            canvases.append(render_drawing(drawing, top, left, height, width))
            digits.append(digit)
    return np.array(canvases), np.array(digits)
