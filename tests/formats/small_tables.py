"""A small log as a table, and ways to save it."""

import io
import zipfile

import openpyxl

CLEAN = """case,activity,resource,timestamp,cost
007,Prüfung,Zoë,2024-03-01 09:00:00,1234.5
007,Pay,NA,2024-03-14 10:00:00,-7.25
7,Prüfung,Zoë,2024-03-15 09:00:00,20.0
"""
HEADER, *ROWS = CLEAN.splitlines()


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def values_of(log, name):
    return log.attributes[name].to_pylist()
