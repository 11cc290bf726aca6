"""The kinds of file, by how their names end."""

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
ARRAYS = {".npy", ".npz"}
IMAGES = {".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".pgm", ".ppm", ".pbm"}
DATA = {".csv", ".tsv", ".gz", *WORKBOOKS, *PARQUET, *ARRAYS, *IMAGES}
