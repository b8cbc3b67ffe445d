import pytest
import torch
import transformers
from torch.nn.functional import layer_norm

from agents import load_agent
from agents.config import TextConfig, load_config
from agents.language.encoder import TextEncoder
from maniegs.data.dataset import read_dataset
from tests.support.text_models import save_small_clip


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return save_small_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture(params=["minilm", "clip"])
def encoder(request, clip):
    return TextEncoder(
        TextConfig(str(clip), None) if request.param == "clip" else load_config("cpu").text
    )


def test_a_sentence_does_not_depend_on_its_batch(encoder):
    alone, batch = encoder(["open it"]), encoder(["push the red button", "open it"])
    assert not batch.present[1].all()
    torch.testing.assert_close(batch.features[1][batch.present[1]], alone.features[0])


def test_the_longest_instruction_is_encoded(encoder):
    assert encoder(["," * 1000]).features.isfinite().all()


def test_clips_features_come_from_its_text_tower(clip):
    tower = transformers.CLIPTextModel.from_pretrained(clip)
    ids = transformers.CLIPTokenizer.from_pretrained(clip)("open it", return_tensors="pt").input_ids
    assert len(ids.unique()) == 8
    states = tower(ids, output_hidden_states=True)
    expected = layer_norm(states.last_hidden_state + states.hidden_states[0], (16,))
    torch.testing.assert_close(
        TextEncoder(TextConfig(str(clip), None))(["open it"]).features, expected
    )


def test_one_key_trains_and_acts_with_clip(cli, clip, demos):
    data = demos / "open_drawer"
    trained = cli(
        "train",
        "--config",
        "tiny",
        "--data",
        data,
        f"text.model={clip}",
        "train.steps=2",
        "text.entailment_model=null",
    )
    assert trained.code == 0
    agent, observation = load_agent("runs/tiny"), read_dataset(data)[0].observation(0, ["front"])
    assert agent.decide(observation).status == "move"
    (policy,), said = agent._policies, (observation["instruction"], "close the jar")
    one, other = (policy.predict(policy.perception.frame(observation), s, 0)[0] for s in said)
    assert (one.positions != other.positions).any()
