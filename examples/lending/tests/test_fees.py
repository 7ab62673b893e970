from lending.fees import late_fee


def test_a_fee_stops_growing():
    assert late_fee(1000) == 500
