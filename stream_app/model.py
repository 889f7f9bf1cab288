"""The model that the settings name."""

from fervor import Classifier
from stream_app.settings import Settings


def load_model(settings: Settings) -> Classifier:
    return Classifier.load(
        settings.model,
        very_negative_threshold=settings.very_negative_threshold,
        very_positive_threshold=settings.very_positive_threshold,
    )
