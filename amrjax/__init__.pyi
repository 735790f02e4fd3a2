from . import edits as edits
from .api import draw as draw
from .api import evaluate as evaluate
from .api import generate as generate
from .api import load as load
from .api import parse as parse
from .api import process_file as process_file
from .api import register_dataset as register_dataset
from .api import register_encoder as register_encoder
from .api import register_loss as register_loss
from .api import rewrite as rewrite
from .api import smatch as smatch
from .api import train as train
from .config.presets import default_config as default_config
from .config.presets import preset as preset
from .decoding.results import Hypothesis as Hypothesis
from .model import Model as Model
from .pipelines.explanation import Explanation as Explanation
from .pipelines.results import Parse as Parse
from .pipelines.results import Text as Text
from .runtime.errors import AmrjaxError as AmrjaxError
from .runtime.errors import InputError as InputError

__version__: str
