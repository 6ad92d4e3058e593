"""What is handed in: CSV files, a workbook and the PDF."""
