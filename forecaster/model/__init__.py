"""From readings to forecasts. Only the `training` subpackage imports TensorFlow."""
