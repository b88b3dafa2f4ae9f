# storygen train story-135m --output runs/story-135m \
#     --data train.csv cloze_test_val__spring2016.csv cloze_test_test__spring2016.csv
task: writer
base: HuggingFaceTB/SmolLM2-135M
lora_rank: 16
lora_alpha: 32
max_story_tokens: 256
epochs: 1
min_steps: 100
batch_tokens: 1200
learning_rate: 1.0e-3
warmup: 0.02
validations: 6
max_validation_stories: 300
