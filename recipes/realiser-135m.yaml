# storygen train realiser-135m --output runs/realiser-135m \
#     --data romance_train.jsonl.gz romance_validation.jsonl.gz romance_test.jsonl.gz
task: realiser
genre: romance
base: HuggingFaceTB/SmolLM2-135M
lora_rank: 16
lora_alpha: 32
frozen_layers: 0.5
epochs: 1
batch_tokens: 640
learning_rate: 1.0e-3
warmup: 0.03
validations: 5
max_training_stories: 2400
max_validation_stories: 24
checkpoint_every: 20
