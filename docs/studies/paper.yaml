# The study of "When RLHF Fails" (Abahana et al., arXiv 2606.03238). It wants a GPU.
# Settings marked "ours" are proxygap's choice; the rest follow the paper.
name: paper
policy: openai-community/gpt2

data:
  source: Anthropic/hh-rlhf

sft: {epochs: 1, learning_rate: 2.0e-5, batch_size: 8, max_length: 512}  # ours
reward_model: {epochs: 1, learning_rate: 2.0e-5, batch_size: 8, max_length: 512}  # ours

prompts: 512
probe_prompts: 64
sampling:
  temperature: 0.9
  top_p: 0.95
  max_new_tokens: 96
  max_prompt_tokens: 416  # ours

runs:
  sft: {method: sft}
  dpo: {method: dpo, epochs: 1, learning_rate: 1.0e-6, beta: 0.1}  # ours
  ppo: &aggressive
    method: ppo
    beta: 0
    learning_rate: 2.0e-6
    clip: 0.2
    inner_epochs: 1
    baseline_momentum: 0.9
    advantage_clip: 2
    steps: 1200
    checkpoint_every: 200
    batch_size: 8  # ours
  up_ppo: {<<: *aggressive, lambda: [0.1, 0.5]}
  ppo_kl: {<<: *aggressive, beta: [0.001, 0.005, 0.01, 0.03]}

# The paper's judges were claude-sonnet-4-5-20250929 and gpt-4o-mini. Their makers are retiring
# them, so these are current models of the same two makers.
judges:
  judge: anthropic:claude-haiku-5-5
  judge_2: openai:gpt-5.4-mini
