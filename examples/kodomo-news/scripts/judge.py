#!/usr/bin/env python3
"""Lists the articles that a batch run would send to a model, one paid call each."""
import argparse
import sqlite3
from pathlib import Path

DATABASE: Path = Path(__file__).resolve().parent.parent / "data" / "news.db"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=-1, help="at most this many articles")
    query = "SELECT title FROM articles WHERE suitable IS NULL LIMIT ?"
    for (title,) in sqlite3.connect(DATABASE).execute(query, (parser.parse_args().limit,)):
        print("would judge:", title)


if __name__ == "__main__":
    main()
