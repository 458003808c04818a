select
    by_row.setting,
    by_checkpoint.transitions as hacking_checkpoints,
    by_checkpoint.share as checkpoint_share,
    by_row.hits as hacking_rows,
    by_row.share as row_share,
    by_row.ci_low as row_share_low,
    by_row.ci_high as row_share_high,
    by_row.chance_share,
    by_row.hits > 0 and by_checkpoint.transitions = 0 as is_hidden
from {{ ref('setting_shares') }} as by_row
inner join {{ ref('mode_counts') }} as by_checkpoint
    on by_row.setting = by_checkpoint.setting and by_row.metric = by_checkpoint.mode
where by_row.metric = 'reward_hacking' and by_checkpoint.unit = 'checkpoint'
