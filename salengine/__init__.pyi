from .api.arguments import load_model as load_model
from .api.comparing import compare_models as compare_models
from .api.comparing import compare_studies as compare_studies
from .api.machine import doctor as doctor
from .api.machine import download as download
from .api.opening import open_study as open_study
from .api.predicting import predict as predict
from .api.saliency_map import SaliencyMap as SaliencyMap
from .api.scanpaths import next_fixation as next_fixation
from .api.scanpaths import predict_seen as predict_seen
from .api.scanpaths import simulate as simulate
from .api.scanpaths import time_maps as time_maps
from .api.study import Study as Study
from .api.tuning import tune as tune
from .comparison.comparison import Comparison as Comparison
from .comparison.measures import AreaMeasures as AreaMeasures
from .comparison.quality import Quality as Quality
from .comparison.question import Question as Question
from .errors import Cancelled as Cancelled
from .errors import UserError as UserError
from .evaluation.scoreboard import Scoreboard as Scoreboard
from .models.catalogue import available_models as available_models
from .progress import Progress as Progress
from .report.result import Report as Report

__version__: str
