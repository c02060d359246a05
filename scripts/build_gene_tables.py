"""Build the two tables in ranksig/genes/packaged from Bioconductor's org.Hs.eg.db.

    python scripts/build_gene_tables.py org.Hs.eg.sqlite

Debian's package r-bioc-org.hs.eg.db puts that file in /usr/lib/R/site-library/org.Hs.eg.db/extdata.
The names of the Hu6800 probes come from a file in ranksig's catalogue of data sets. The same inputs
always give the same tables.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

from ranksig.datasets.download import fetch

FOLDER = Path(__file__).parents[1] / "ranksig" / "genes" / "packaged"
CREDIT = """\
human.tsv.gz has each human gene's symbol, name, Entrez ID, Ensembl IDs and aliases, among which are
its former symbols. hu6800.tsv.gz has the gene of each probe of the Affymetrix Hu6800 array, found
from the GenBank accession in the probe's name. scripts/build_gene_tables.py builds both.

The data are from NCBI Gene ({EGSOURCEDATE}), which is in the public domain, and Ensembl
({ENSOURCEDATE}), as compiled by Marc Carlson in Bioconductor's package org.Hs.eg.db.
"""
# Cystatin C and myeloperoxidase, two of Golub's best-known genes, whose accessions NCBI Gene lacks.
UNLISTED = {"M27891": "CST3", "M19507": "MPO"}


def human_genes(database: sqlite3.Connection) -> pd.DataFrame:
    "A row for each gene. Enhancers and other regions that are not transcribed are left out."
    genes = pd.read_sql(
        "SELECT _id, symbol, gene_id AS entrez, gene_name AS name FROM genes JOIN gene_info "
        "USING (_id) JOIN genetype USING (_id) WHERE gene_type != 'biological-region'",
        database,
        index_col="_id",
    )
    # Where NCBI and Ensembl give one Ensembl ID to different genes, NCBI is followed.
    for column, query in {
        "ensembl": "SELECT _id, ensembl_id AS other FROM ncbi2ensembl UNION SELECT _id, ensembl_id "
        "FROM ensembl WHERE ensembl_id NOT IN (SELECT ensembl_id FROM ncbi2ensembl)",
        "aliases": "SELECT _id, alias_symbol AS other FROM alias JOIN gene_info USING (_id) "
        "WHERE alias_symbol != symbol AND alias_symbol NOT LIKE '% %'",
    }.items():
        others = pd.read_sql(query, database).drop_duplicates().sort_values("other")
        genes[column] = others.groupby("_id")["other"].agg(" ".join)
    return genes.fillna("").sort_values(["symbol", "entrez"])


def hu6800_genes(database: sqlite3.Connection) -> pd.DataFrame:
    "A row for each probe, which is empty unless NCBI gives its accession to exactly one gene."
    probes = pd.read_csv(fetch("all_aml_train.gct"), sep="\t", skiprows=2, usecols=[0]).iloc[:, 0]
    genes = pd.read_sql(
        "SELECT DISTINCT accession, symbol, gene_name AS description FROM accessions "
        "JOIN gene_info USING (_id) WHERE length(accession) <= 8",
        database,
    )
    genes = genes.drop_duplicates("accession", keep=False).set_index("accession")
    for accession, symbol in UNLISTED.items():
        genes.loc[accession] = genes[genes["symbol"] == symbol].iloc[0]
    probes = probes.sort_values().rename("probe")
    return genes.reindex(probes.str.split("_").str[0], fill_value="").set_axis(probes).reset_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sqlite", type=Path, help="the file org.Hs.eg.sqlite")
    address = parser.parse_args().sqlite.resolve().as_uri()
    with closing(sqlite3.connect(f"{address}?mode=ro", uri=True)) as database:
        tables = {"human": human_genes(database), "hu6800": hu6800_genes(database)}
        dates = dict(database.execute("SELECT name, value FROM metadata"))
    for name, table in tables.items():
        gzip = {"method": "gzip", "mtime": 0}
        table.to_csv(FOLDER / f"{name}.tsv.gz", sep="\t", index=False, compression=gzip)
    (FOLDER / "SOURCE.txt").write_text(CREDIT.format(**dates), "utf-8")


if __name__ == "__main__":
    main()
