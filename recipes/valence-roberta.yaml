# storygen train valence-roberta --data train.csv --output runs/valence-roberta
task: valence
base: FacebookAI/roberta-base
lora_rank: 12
lora_alpha: 24
frozen_layers: 0.25
epochs: 2
batch_tokens: 1000
learning_rate: 6.0e-4
warmup: 0.06
weight_decay: 0.01
validations: 4
max_validation_stories: 500
