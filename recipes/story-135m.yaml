# storygen train story-135m --output runs/story-135m \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: writer
base: HuggingFaceTB/SmolLM2-135M
lora_rank: 24
lora_alpha: 48
frozen_layers: 0.34
max_story_tokens: 256
epochs: 1
min_steps: 100
batch_tokens: 1200
learning_rate: 8.0e-4
warmup: 0.02
validations: 6
max_training_stories: 42000
max_validation_stories: 300
