select split, target, features, model, point, false_positive_rate, recall, precision
from ({{ current_forecast('forecast_curves') }}) as curves
