"""What an export holds."""

from dataclasses import dataclass

from damqc_desktop.model.settings import setting

SECTIONS = {
    "findings": "Findings",
    "completeness": "Completeness and extremes",
    "cracks": "Cracks",
    "visits": "Visits",
    "sensors": "Sensors",
    "excluded": "Excluded readings",
    "methods": "Methods and sources",
}


@dataclass(frozen=True)
class ExportOptions:
    start: str = setting(
        "", "From", "The first day, such as 2024-03-01, or a month, such as 2024-03. Empty starts at the first reading."
    )
    end: str = setting("", "To", "The last day or month. Empty ends at the last reading.")
    pdf: bool = setting(True, "PDF report", "Writes report.pdf.")
    workbook: bool = setting(False, "Excel workbook", "Writes report.xlsx, with the same tables as the CSV files.")
    wide: bool = setting(False, "Wide table", "Writes cleaned.csv, with a column for each sensor.")
    write_modes: bool = setting(
        False, "IMFs", "Writes modes.csv, with each sensor's OVMD modes. So does --modes with no number after it."
    )
    csv_separator: str = setting(
        "comma",
        "CSV separator",
        "Excel expects semicolons where decimals have commas.",
        choices=("comma", "semicolon", "tab"),
    )
    csv_decimal: str = setting(
        "point", "CSV decimal mark", "A decimal comma needs another separator.", choices=("point", "comma")
    )
    paper: str = setting("A4", "Paper", "The size of the PDF's pages.", choices=("A4", "Letter"))
    title: str = setting("Monitoring data review", "Title", "Stands on the PDF's first page.")
    logo: str = setting("", "Logo", "A PNG or JPEG file for the first page.")
    all_sensors: bool = setting(False, "Plot every sensor", "Otherwise only sensors with events get a section.")
    sections: str = setting(" ".join(SECTIONS), "Sections", "The parts of the PDF, with spaces between.")
