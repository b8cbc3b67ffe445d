from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from maniegs import read_ply
from maniegs.data.dataset import read_dataset

SHIPPED = Path(__file__).parents[2] / "checkpoints/rlbench-cpu"


def test_it_draws_each_step_and_writes_its_splats(cli, demos, tiny_run):
    outcome = cli("imagine", tiny_run, "--data", demos, "--task", "open_drawer", "--out", "new/dir")
    assert outcome.code == 0
    pictures = sorted(Path("new/dir").glob("*.png"))
    assert [path.name for path in pictures] == [f"open_drawer_0000_step0{n}.png" for n in range(3)]
    assert all(np.array(Image.open(path)).std() > 20 for path in pictures)
    assert [len(read_ply(path)) for path in Path("new/dir").glob("*.ply")] == [128] * 6


def test_the_predicted_splats_have_the_hand_where_the_action_takes_it(cli, recordings):
    data = recordings / "val/push_buttons/all_variations/episodes/episode0"
    assert cli("imagine", SHIPPED, "--data", data, "--step", 0, "--out", ".").code == 0
    (episode,) = read_dataset(data)
    palm = episode.action(episode.keyframes[0])[:3] - episode.base_pose[:3] + [0, 0, 0.1]
    seen, predicted = (
        KDTree(read_ply(f"push_buttons_0000_step00_{kind}.ply").means).query(palm)[0]
        for kind in ("seen", "predicted")
    )
    assert predicted < seen / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "open_draw"], "Did you mean 'open_drawer'?"),
        (["--episode", 2], "has episodes 0 to 1 of close_jar, not 2"),
        (["--task", "open_drawer", "--step", 3], "has steps 0 to 2, not 3"),
    ],
)
def test_what_the_data_lacks_is_named(cli, demos, tiny_run, options, message):
    outcome = cli("imagine", tiny_run, "--data", demos, "--out", "out", *options)
    assert outcome.code == 2
    assert message in outcome.err
    assert not Path("out").exists()
