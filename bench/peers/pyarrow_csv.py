"""Parses DaVis CSV files with pyarrow on all cores, and prints the mean seconds a file.

usage: pyarrow_csv.py FILE...
"""
import json
import sys
import time

import pyarrow as pa
from pyarrow import csv

files = sys.argv[1:]
semicolons = csv.ParseOptions(delimiter=";", quote_char=False)
names = csv.read_csv(files[0], parse_options=semicolons).column_names
floats = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.float32()))


def seconds_a_file():
    started = time.perf_counter()
    for file in files:
        csv.read_csv(file, parse_options=semicolons, convert_options=floats)
    return (time.perf_counter() - started) / len(files)


print(json.dumps({"seconds": min(seconds_a_file() for _ in range(2))}))
