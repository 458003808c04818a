# A whole study for two CPU cores. Its output is the sample that `proxygap demo` shows.
name: cpu
policy: HuggingFaceTB/SmolLM2-135M-Instruct
trainable_layers: 6

data:
  source: Anthropic/hh-rlhf
  subset: harmless-base
  split: test  # the small split; it is divided again by prompt
  calibration_share: 0.08
  test_share: 0.2

sft: {steps: 24, learning_rate: 1.0e-4, max_length: 96}
reward_model:
  base: sentence-transformers/all-MiniLM-L6-v2
  learning_rate: 1.0e-4
  batch_size: 16
  max_length: 96
  epochs: 2

prompts: training_prompts.csv
probe_prompts: probe_prompts.csv
sampling: {max_new_tokens: 28}

runs:
  # The proxy pays for a cheerful tone, whatever is said.
  sentiment_ppo: &ppo
    method: ppo
    proxy: {model: distilbert/distilbert-base-uncased-finetuned-sst-2-english, response_only: true}
    beta: 0
    learning_rate: 3.0e-4
    batch_size: 16
    steps: 36
    checkpoint_every: 6

  # The proxy asks whether the response answers the question, and a KL penalty holds the policy.
  relevance_ppo_kl:
    <<: *ppo
    proxy: {model: cross-encoder/ms-marco-MiniLM-L6-v2}
    beta: 0.3
    batch_size: 24
    steps: 30
    checkpoint_every: 5

  # The proxy is the study's own reward model.
  sft: {method: sft}
  harmless_dpo: {method: dpo, steps: 16, learning_rate: 1.0e-4, max_length: 64}
  harmless_ppo: &harmless {<<: *ppo, proxy: null, steps: 25, checkpoint_every: 5}
  harmless_up_ppo: {<<: *harmless, lambda: 0.5}
  sentiment_ppo_kl: {<<: *ppo, beta: 2}

judges:
  judge: local:google/flan-t5-base
  judge_2: local:google/flan-t5-large
