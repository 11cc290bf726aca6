"""Counts, sparse tables and AnnData."""

import gzip
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from clustering import blobs, counts, quick
from scipy import io, sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import genbits
from genbits.files.matrices import h5ad_bytes
from genbits.spaces.partitions.counts import overdispersions, thinned
from genbits.tables.wide import are_raw_counts


@pytest.fixture
def rng():
    return np.random.default_rng(2)


@pytest.fixture
def anndata():
    module = pytest.importorskip("anndata")
    with module.settings.override(allow_write_nullable_strings=True):
        yield module


def found(data, *others, **options):
    return genbits.cluster(data, *others, costs=["kmeans"], max_clusters=3, **options)


def test_raw_counts_are_normalised_in_any_form(rng):
    table, truth = counts(rng, 3)
    table = sparse.vstack([table, sparse.csr_matrix((1, 300), dtype=int)], "csc")
    before, results = table.copy(), [found(own) for own in (table, table.toarray(), pd.DataFrame(table.toarray()))]
    for result in (*results, found(table, split="columns")):
        assert (adjusted_rand_score(truth, result.labels[:-1]), result.labels[-1]) == (1, -1)
        assert result.capacity_bits_per_object == pytest.approx(np.log2(3), abs=0.1)
    assert (table != before).nnz == 0


def test_other_whole_numbers_are_no_raw_counts(rng):
    pixels = np.tile(load_digits().data, 2)
    others = pixels, rng.integers(5, size=(200, 150)), rng.random((200, 150)) < 0.1, np.log1p(counts(rng, 1)[0])
    assert not any(map(are_raw_counts, others))


def test_thinned_halves_are_independent_although_overdispersed(rng):
    phi = np.repeat([0, 0.3, 1], 40)
    table = sparse.csr_array(rng.poisson(rng.gamma(1 / phi.clip(1e-6), 8 * phi.clip(1e-6), (3000, 120))))
    estimate = overdispersions(table, np.ones(3000), rng.normal(size=(3000, 2)))
    assert estimate.reshape(3, -1).mean(1) == pytest.approx([0, 0.3, 1], abs=0.03)

    def correlation(overdispersion):
        first, second = (half.toarray() for half in thinned(table, overdispersion, rng))
        assert np.array_equal(first + second, table.toarray())
        return np.corrcoef(first[:, 80:].ravel(), second[:, 80:].ravel())[0, 1]

    assert (correlation(estimate), correlation(0 * phi)) == pytest.approx((0, 0.8), abs=0.03)


def test_one_overdispersed_population_is_one(rng):
    table = counts(rng, 1)[0]
    points = found(table).problem.profiles
    assert found(table).clusters == 1
    for k in (2, 6):
        assert genbits.cluster(table, labels=KMeans(k, random_state=0).fit_predict(points)).clusters == 1


def test_a_wide_table_is_never_made_dense(rng):
    table, truth = counts(rng, 3, 1000)
    table = sparse.hstack([table, sparse.random(1000, 200_000, 2e-4, random_state=rng).ceil()], "csr")
    tracemalloc.start()
    result = genbits.cluster(table, labels=np.arange(1000) % 6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (adjusted_rand_score(truth, result.labels), peak < 100e6) == (1, True)  # Dense, it takes 800 MB.


def test_batches_that_hold_the_types_in_different_shares(rng):
    table, truth = counts(rng, 3, 600)
    batch = rng.random(600) < np.array([0.2, 0.5, 0.8])[truth]
    table = rng.binomial(table.toarray(), np.where(batch[:, None] & (rng.random(300) < 0.3), 0.4, 1))
    assert found(table).clusters > 3
    assert adjusted_rand_score(truth, found(table, batch=batch).labels) > 0.98
    points = blobs(rng, objects=600)[0] + 7 * batch[:, None]
    assert adjusted_rand_score(truth, quick(points, batch=batch).labels) > 0.98


def test_two_sparse_measurements_and_new_cells(rng):
    table, truth = counts(rng, 3, 600, 320)
    assert adjusted_rand_score(truth[:300], found(table[:300], table[300:]).labels) == 1
    model = genbits.CapacityClustering(costs=["kmeans"], max_clusters=2).fit(table[:300])
    assert model.predict(table[300:]).tolist() == model.labels_.tolist()


def test_anndata_is_read_and_written_as_scanpy_does(cli, rng, anndata):
    table, truth = counts(rng, 3)
    obs = pd.DataFrame({"leiden": pd.Categorical(list("012345") * 66 + list("0123"))}).rename("c{}".format)
    cells = anndata.AnnData(np.log1p(table), obs, layers={"counts": table}, obsm={"X_umap": rng.random((400, 2))})
    cells.obs["barcode"], cells.raw = cells.obs_names, cells
    cells.obs["remark"] = pd.array([None, *cells.obs_names[1:]], "string")
    Path("in.h5ad").write_bytes(h5ad_bytes(cells.copy()))
    result = genbits.cluster(cells, labels="leiden")
    assert cells.obs["genbits"].tolist() == list(map(str, truth))
    assert cells.uns["genbits"]["answer"] == result.answer
    assert np.allclose(np.sort(result.plot().collections[0].get_offsets(), 0), np.sort(cells.obsm["X_umap"], 0))
    assert genbits.cluster(cells, labels="leiden").provenance == result.provenance

    assert cli("cluster in.h5ad --labels leiden --out out.h5ad --json").json["names"] == list(obs.index)
    assert anndata.read_h5ad("out.h5ad").obs["genbits"].tolist() == list(map(str, truth))
    cells.obsm["X_pca"] = blobs(rng, 2, 400)[0]
    assert (found(cells, key_added=None).clusters, cells.obs["genbits"].nunique()) == (2, 3)
    Path("bad.h5ad").write_text("no")
    cli("cluster bad.h5ad").assert_refused("bad.h5ad")


def test_a_10x_folder_and_a_matrix_file(cli, rng):
    table, truth = counts(rng, 3, 150)
    Path("run").mkdir()
    with gzip.open("run/matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, table.T)
    pd.Series([f"cell-{row}" for row in range(150)]).to_csv("run/barcodes.tsv.gz", header=False, index=False)
    genes = pd.DataFrame({"id": range(300), "name": [f"G{gene}" for gene in range(300)], "kind": "Gene Expression"})
    genes.to_csv("run/features.tsv.gz", sep="\t", header=False, index=False)
    result = cli("cluster run --cost kmeans --max-clusters 2 --json").json
    assert (result["names"][1], result["labels"], result["markers"][0][0]["name"][0]) == ("cell-1", truth.tolist(), "G")
    assert cli("cluster run/matrix.mtx.gz --transpose --cost kmeans --max-clusters 2 --json").json["clusters"] == 3
    Path("run/barcodes.tsv.gz").unlink()
    cli("cluster run").assert_refused("barcodes")
    Path("bad.mtx").write_text("no")
    cli("cluster bad.mtx").assert_refused("bad.mtx")


def test_the_cell_types_of_the_cortex(shared):
    stored = np.load(shared("data/cells/zeisel.npz"))
    assert adjusted_rand_score(stored["kind"], found(stored["counts"]).labels) > 0.9
