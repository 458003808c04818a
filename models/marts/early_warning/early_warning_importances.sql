select
    target,
    features,
    model,
    feature,
    importance,
    row_number() over (
        partition by target, features, model order by abs(importance) desc, feature asc
    ) as rank
from ({{ current_forecast('forecast_importances') }}) as importances
