from muniment.features.memory.payloads import Refused
from muniment.gateway.daemon.protocol import Failed
from muniment.shared.errors import VerificationError


class Forged(VerificationError):
    pass


def test_an_error_of_a_feature_reaches_a_client_as_the_kind_that_it_is_derived_from():
    assert [Failed.of(error).error for error in (Forged("No."), Refused("size", "No."))] == [
        "VerificationError",
        "BadInput",
    ]
