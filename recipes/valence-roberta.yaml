# storygen train valence-roberta --data train.csv --output runs/valence-roberta
task: valence
base: FacebookAI/roberta-base
lora_rank: 8
lora_alpha: 16
epochs: 4
batch_tokens: 1000
learning_rate: 6.0e-4
warmup: 0.06
weight_decay: 0.01
validations: 8
max_validation_stories: 500
