import os
import subprocess
import sys

SCRIPT = """
import underpaint.lab.evaluation.scoring, underpaint.lab.export, underpaint.lab.loop
from underpaint import UnderpaintError
from underpaint.lab.nets.hub import imagenet_weights

try:
    imagenet_weights("vgg16")
except UnderpaintError as error:
    print(error)

from huggingface_hub import constants
print(constants.HF_HUB_DISABLE_TELEMETRY)
"""


def test_telemetry_is_off_before_the_hub_is_imported(tmp_path):
    opt_outs = ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_TELEMETRY", "DO_NOT_TRACK")
    env = {name: x for name, x in os.environ.items() if name not in opt_outs}
    env |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=env, text=True)
    complaint, is_off = output.splitlines()
    assert complaint.startswith("timm/vgg16.tv_in1k: cannot be fetched")
    assert is_off == "True"
