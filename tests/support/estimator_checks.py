"""scikit-learn's checks. Where anndata is installed, release 1.6 loads them only with this variable set."""

import os
from unittest.mock import patch

import sklearn.base  # noqa: F401  # scipy must load before the variable is set, or it would act on it.

with patch.dict(os.environ, SCIPY_ARRAY_API="1"):
    from sklearn.utils.estimator_checks import check_estimator, parametrize_with_checks

__all__ = ["check_estimator", "parametrize_with_checks"]
