"""Reading reviews from files as people save them.

    folders -> stream -> formats (delimited, workbook, records, parquet) -> cells -> fields

`columns` and `names` give each column its role. `scales` and `times` read whole columns, and
`values` and `dates` single cells. `batches` streams the reviews, and `reader` reads them whole.
"""
