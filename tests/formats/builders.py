"""Builds the content of test files."""

import io
import struct
import zipfile
from pathlib import Path

import numpy as np

from perceptron_tui.core.errors import render_message

CASES_DIRECTORY = Path(__file__).parent / "cases"
NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class CellXml(str):
    """The attributes and content of a cell, as in `s="1"><v>0.5</v>`."""


def build_csv(header, build_row, row_count=40):
    lines = [",".join(map(str, build_row(row))) for row in range(row_count)]
    return "\n".join([header, *lines] if header else lines)


def get_measurement(row):
    """Return a decimal that is distinct for 41 consecutive rows, and not monotonic."""
    return round(row * 37 % 41 + 0.5, 1)


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_xlsx(*sheets, merged_ranges=(), number_formats=()):
    """Each sheet is {cell reference: value}. Style 1 has the first of number_formats, and so on."""
    indices = range(len(sheets))
    sheet_list = "".join(
        f'<sheet name="S{index}" sheetId="{index + 1}" r:id="r{index}"/>' for index in indices
    )
    relationships = "".join(
        f'<Relationship Id="r{index}" Type="{NAMESPACE}/worksheet" Target="worksheets/sheet{index}.xml"/>'
        for index in indices
    )
    root = f'<Relationship Id="r" Type="{NAMESPACE}/officeDocument" Target="xl/workbook.xml"/>'
    codes = list(enumerate(number_formats, 164))
    formats = "".join(f"<numFmt numFmtId='{number}' formatCode='{code}'/>" for number, code in codes)
    styles = "".join(f'<xf numFmtId="{number}"/>' for number, _ in [(0, ""), *codes])
    members = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{NAMESPACE}"><sheets>{sheet_list}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{relationships}</Relationships>",
        "xl/styles.xml": f"<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
    }
    merges = "".join(f'<mergeCell ref="{reference}"/>' for reference in merged_ranges)
    for index, sheet in enumerate(sheets):
        rows = "".join(f"<row>{_build_cell(reference, value)}</row>" for reference, value in sheet.items())
        content = f"<sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells>"
        members[f"xl/worksheets/sheet{index}.xml"] = f"<worksheet>{content}</worksheet>"
    return build_zip(members)


def _build_cell(reference, value):
    if isinstance(value, CellXml):
        return f'<c r="{reference}" {value}</c>'
    if isinstance(value, str):
        return f'<c r="{reference}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{reference}"><v>{value}</v></c>'


def build_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def build_npz(arrays):
    return build_zip({f"{name}.npy": build_npy(array) for name, array in arrays.items()})


def build_idx(array):
    return struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape) + array.astype("u1").tobytes()


def get_notes(loaded):
    return "\n".join(map(render_message, loaded.report.notes))


def get_label_names(dataset):
    return dataset.schema.format_labels(dataset.labels)
