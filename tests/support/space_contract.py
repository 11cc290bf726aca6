"""What every solution space must do. A space's tests inherit this, and supply the fixture `case`."""

import pytest

from genbits.agreement import contract


class SpaceContract:
    """`case` gives a space and all its solutions, listed by brute force."""

    def test_size(self, case):
        contract.check_size(*case)

    @pytest.mark.parametrize("scale", contract.SCALES)
    def test_partition_function_and_marginals(self, case, scale):
        contract.check_partition_function_and_marginals(*case, scale)

    def test_agreement(self, case):
        contract.check_agreement(*case)

    def test_hard_costs_give_sets(self, case):
        contract.check_hard_costs(*case)

    @pytest.mark.parametrize("scale", contract.SCALES)
    def test_samples(self, case, scale):
        contract.check_samples(*case, scale)
