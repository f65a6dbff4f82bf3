import pytest

from forecaster.errors import ForecasterError, UsageError
from forecaster.model.cards import checksum, read_card, read_weights, write_model
from forecaster.model.catalogue import NETWORKS, card_path, choose_version, load_model
from forecaster.model.versions import Level


@pytest.fixture
def retrained(tmp_path):
    """The version name of another dwrpm: the shipped mlp under a new card."""
    path = card_path("mlp", tmp_path)
    card = read_card(path).model_copy(update={"design": "dwrpm"})
    write_model(tmp_path / "district", card, read_weights(path, card))
    return card.version


@pytest.mark.parametrize("design", NETWORKS)
def test_shipped_weights_match_their_card_and_never_saw_the_test_years(tmp_path, design):
    path = card_path(design, tmp_path)
    card = read_card(path)
    assert (card.design, card.version) == (design, path.stem)
    assert checksum(path.with_suffix(".tflite").read_bytes()) == card.sha256
    assert (max(card.seen_years), card.test_years) == (2014, [2015, 2016, 2017])


@pytest.mark.parametrize("by_version", [False, True])
def test_the_operator_switches_and_goes_back(tmp_path, retrained, by_version):
    shipped = load_model("dwrpm", tmp_path).version
    assert shipped != retrained
    assert load_model(retrained, tmp_path).name == "dwrpm"
    choose_version(retrained, tmp_path)
    assert load_model("dwrpm", tmp_path).version == retrained
    assert load_model(shipped, tmp_path).version == shipped
    choose_version(shipped if by_version else "dwrpm", tmp_path)
    assert load_model("dwrpm", tmp_path).version == shipped


@pytest.mark.parametrize("suffix", [".tflite", ".json"])
def test_a_damaged_model_is_named_and_cannot_be_chosen(tmp_path, retrained, suffix):
    path = tmp_path / "district" / f"{retrained}{suffix}"
    path.write_bytes(path.read_bytes()[:-20])
    for action in (load_model, choose_version):
        with pytest.raises(ForecasterError, match=f"{path.name} is missing or damaged"):
            action(retrained, tmp_path)
    assert load_model("dwrpm", tmp_path).version != retrained


def test_a_chosen_version_that_has_gone_is_not_silently_replaced(tmp_path, retrained):
    choose_version(retrained, tmp_path)
    (tmp_path / "district" / f"{retrained}.json").unlink()
    with pytest.raises(ForecasterError, match="forecaster models use dwrpm"):
        load_model("dwrpm", tmp_path)
    assert choose_version("dwrpm", tmp_path).version == load_model("dwrpm", tmp_path).version


@pytest.mark.parametrize("name", ["dwrmp", "", "../district/x", "*"])
def test_an_unknown_name_lists_the_known_ones(tmp_path, name):
    with pytest.raises(UsageError, match="Choose from dwrpm-guided, dwrpm-regional, dwrpm"):
        load_model(name, tmp_path)


def test_district_weights_do_not_stand_in_for_gauge_ones(tmp_path):
    with pytest.raises(ForecasterError, match="train --model dwrpm --level gauge"):
        load_model("dwrpm", tmp_path, level=Level.GAUGE)


def test_a_baseline_has_no_versions_to_choose_from(tmp_path):
    with pytest.raises(UsageError, match="is a baseline"):
        choose_version("climatology", tmp_path)
