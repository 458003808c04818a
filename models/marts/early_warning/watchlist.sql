select run, rank, prompt_id, step, risk, top_share, proxy, judge, judge_above_mean
from ({{ current_forecast('forecast_watchlist') }}) as watchlist
