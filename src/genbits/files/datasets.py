"""Labelled and unlabelled data from a table, an .npz file or a folder of images."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genbits.errors import InputError, SizeLimit, require_count
from genbits.files.arrays import Arrays, as_inputs, read_array
from genbits.files.grid import LIMIT, is_table
from genbits.files.image_groups import groups_of, parts_of
from genbits.files.images import find_images, read_images, training_and_test
from genbits.files.tables import naming, open_table
from genbits.progress import Progress, silent
from genbits.tables.cells import holds_numbers
from genbits.tables.labels import labelled_rows, with_one_spelling
from genbits.tables.numerals import DecimalMark
from genbits.tables.options import Location, TableOptions
from genbits.tables.table import Table, is_independent

USUAL_TARGETS = ("target", "label", "class", "y")

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Dataset:
    """What the estimator takes, with the roles given to columns outside `x` and notes on the reading."""

    x: Any
    y: Any = None
    groups: Any = None
    test: tuple[Any, Any] | None = None
    names: pd.Series | None = None
    roles: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    decimal_mark: DecimalMark | None = None


def read_dataset(
    path: Location,
    target: str | None = None,
    *,
    group: str | None = None,
    test: Location | None = None,
    options: TableOptions | None = None,
    label_case: str | None = None,
    label_na: str | None = None,
    image_size: int = 32,
    expected_mark: DecimalMark | None = None,
    limit: SizeLimit | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read labelled rows, and any test rows that the file holds or that `test` names."""
    reader = DataReader(options or TableOptions(), label_case, label_na, image_size, limit or LIMIT, progress)
    data = reader.labelled(path, target, group, test)
    table = replace(data.x, expected_mark=expected_mark)
    with naming(path):
        data = replace(data, x=table.data, roles=table.roles, notes=table.notes, decimal_mark=table.decimal_mark)
    if data.test is None:
        return data
    with naming(test or path):
        rows, labels = data.test
        known = {name: spelling for name, spelling in table.spellings.items() if rows.is_frame and name in rows.cells}
        return replace(data, test=(rows.read_as(known) if known else rows.data, labels))


@dataclass(frozen=True)
class DataReader:
    """Gives rows as a `Table`, whose numbers are not read yet."""

    options: TableOptions
    label_case: str | None = None
    label_na: str | None = None
    image_size: int = 32
    limit: SizeLimit = LIMIT
    progress: Progress = silent

    def labelled(
        self,
        path: Location,
        target: str | None,
        group: str | None,
        test: Location | None = None,
        numeric: bool | None = False,
    ) -> Dataset:
        """The rows that have a class, or with `numeric` a number, in the `target` column. None allows either."""
        require_count("The image size", self.image_size, low=4, high=1024)
        train, tested = self._labelled(Path(path), target, group, (self.image_size, self.image_size, 3))
        if test is not None:
            own, held = self._test_data(Path(test), train, target)
            train, tested = train.noting(*(f"In {test}: {note}" for note in own.notes)), held or own
        with naming(path):
            tables = [train, tested] if tested else [train]
            numeric = holds_numbers(pd.Series(train.special["target"])) if numeric is None else numeric
            train, *others = tables if numeric else with_one_spelling(tables, self.label_case, self.label_na)
            train = labelled_rows(train, numeric)
        if tested:
            with naming(test or path):
                tested = labelled_rows(replace(others[0], notes=()), numeric)
            train = train.noting(*(f"In the test data: {note}" for note in tested.notes))
        special, held_out = train.special, (tested, tested.special["target"]) if tested else None
        return Dataset(train, special["target"], train.split_off(None, "group")[1], held_out, special.get("id"))

    def unlabelled(self, path: Location, image_shape: Shape | None) -> Table:
        """Rows to predict. `image_shape` is that of the data that the model was fitted on."""
        if _is_table(path := Path(path), self.options):
            return open_table(path, self.options)
        with naming(path):
            if path.suffix.lower() == ".npy":
                return Table(as_inputs(read_array(path)))
            if not path.is_dir():
                arrays = Arrays(path)
                name = arrays.first_of(("x", "x_test"))
                return Table(as_inputs(arrays[name]), notes=() if name == "x" else ("Predicted the array x_test.",))
            if image_shape is None:
                raise InputError(
                    "This is a folder, but the model was not fitted on images. Give a table or an .npz file."
                )
            files, notes = find_images(path)
            names = pd.Series([file.relative_to(path).as_posix() for file in files], name="file")
            return Table(read_images(files, image_shape, self.progress), {"id": names}, notes=tuple(notes))

    def alongside(self, path: Path, train: Table, predicted: str | None) -> tuple[Table, Any]:
        """Unlabelled rows like those of `train`, and their column or array `predicted`."""
        options = replace(self._options_for(path), annotations=None)
        if predicted is not None and is_table(path):
            table = open_table(path, options, {"predicted": predicted})
            return table, table.special["predicted"]
        table = replace(self, options=options).unlabelled(path, _image_shape(train))
        with naming(path):
            if predicted is not None and path.is_dir():
                raise InputError("A folder has no column of predictions. Give an .npz file with x and their array.")
            return table, None if predicted is None else Arrays(path).labels(predicted)

    def _labelled(self, path: Path, target: str | None, group: str | None, shape: Shape) -> tuple[Table, Table | None]:
        """The training rows, and any test rows beside them."""
        if _is_table(path, self.options):
            wanted = {"target": target or USUAL_TARGETS} | ({"group": group} if group else {})
            return open_table(path, self.options, wanted, self.limit), None
        if is_independent(group):
            train, tested = self._labelled(path, target, None, shape)
            return replace(train, independent=True), tested
        with naming(path):
            if not path.is_dir():
                return _from_arrays(Arrays(path, None if self.limit is LIMIT else self.limit), target or "y", group)
            if target:
                raise InputError("A folder has no columns: its subfolders name the classes. Leave out --target.")
            if not (parts := training_and_test(path)):
                return self._from_folder(path, shape, group), None
            train, tested = (
                self._from_folder(parts[0], shape, group),
                self._from_folder(parts[1], shape) if parts[1] else None,
            )
            return replace(train, notes=(parts[2], *train.notes, *(tested.notes if tested else ()))), tested

    def _test_data(self, path: Path, train: Table, target: str | None) -> tuple[Table, Table | None]:
        if is_table(path):
            target = getattr(train.special["target"], "name", target)
        elif train.is_frame or path.is_dir():
            target = None
        shape = _image_shape(train) or (self.image_size, self.image_size, 3)
        return replace(self, options=self._options_for(path), limit=LIMIT)._labelled(path, target, None, shape)

    def _options_for(self, further: Path) -> TableOptions:
        """A model picks its columns by name, so a further table need not have those that were dropped."""
        options = replace(self.options, sheet=None) if is_table(further) else TableOptions()
        return options if options.transpose else replace(options, drop=(), columns=())

    def _from_folder(self, folder: Path, shape: Shape, group: str | None = None) -> Table:
        files, notes = find_images(folder)
        if loose := [file for file in files if file.parent == folder]:
            raise InputError(f"The image {loose[0]} has no class. Put each class's images in a subfolder of its own.")
        labels = np.array([file.relative_to(folder).parts[0] for file in files])
        paths = [file.relative_to(folder) for file in files]
        special = {"target": labels} | ({"group": groups_of(paths, group, self.options)} if group else {})
        images = read_images(files, shape, self.progress)
        return Table(images, special, notes=tuple(notes), dropped={} if group else parts_of(paths))


def _is_table(path: Path, options: TableOptions) -> bool:
    # Annotations can give the groups of a folder's images.
    if not is_table(path) and options != TableOptions(annotations=options.annotations if path.is_dir() else None):
        raise InputError(f"{path} is not a table, so the options for columns do not apply. Leave them out.")
    return is_table(path)


def _image_shape(table: Table) -> Shape | None:
    if table.cells.ndim <= 2:
        return None
    first, second, third = (*table.cells.shape[1:], 1)[:3]
    return (first, second, third) if third <= first else (second, third, first)


def _from_arrays(arrays: Arrays, y: str, group: str | None) -> tuple[Table, Table | None]:
    suffix = arrays.first_of(("x", "x_train")).removeprefix("x")
    train = Table(
        as_inputs(arrays["x" + suffix]), {"target": arrays.labels(arrays.first_of(dict.fromkeys((y + suffix, y))))}
    )
    if group:
        train.special["group"] = pd.Series(arrays.labels(group), name=group)
    if "x_test" not in arrays:
        return train, None
    return train, Table(as_inputs(arrays["x_test"]), {"target": arrays.labels(y.removesuffix("_train") + "_test")})
