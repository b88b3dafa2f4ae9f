# What the card says of each kind of model. Tests run the examples.
writer-adapter:
  pipeline_tag: text-generation
  about: A LoRA adapter that writes short stories, each keyword in its own sentence and in order. Made with hf_storygen.
  use: |
    With hf_storygen, which also lets an analyzer choose among endings:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    write = pipeline("story-generation", repo)
    print(write(storyline=["kite", "storm"], sentences=2, seed=0)["text"])
    ```

    With transformers and peft alone. The decoder in `custom_generate/` guarantees the keywords; read it before you trust it.

    ```python
    from peft import AutoPeftModelForCausalLM
    from transformers import AutoTokenizer

    repo = "$repo"
    model, tokenizer = AutoPeftModelForCausalLM.from_pretrained(repo), AutoTokenizer.from_pretrained(repo)
    ids = model.generate(
        custom_generate=repo, trust_remote_code=True, tokenizer=tokenizer, storyline=["kite", "storm"], sentences=2, seed=0
    )
    print(tokenizer.decode(ids[0], skip_special_tokens=True))
    ```
  limits: &writer-limits
    - &guarantee Keywords are guaranteed only under hf_storygen's decoder. Endings are searched for, not guaranteed.
    - &unfiltered Nothing filters what it writes, and it carries the biases of its training text.

writer:
  pipeline_tag: text-generation
  about: A language model with a decoder that puts each keyword in its own sentence, in order. Made with hf_storygen.
  use: &whole-writer |
    With hf_storygen, which also lets an analyzer choose among endings:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    write = pipeline("story-generation", repo)
    print(write(storyline=["kite", "storm"], sentences=2, seed=0)["text"])
    ```

    With transformers alone. This repository's code guarantees the keywords; read it before you trust it.

    ```python
    from transformers import $auto, AutoTokenizer

    repo = "$repo"
    model = $auto.from_pretrained(repo, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, trust_remote_code=True)
    ids = model.generate(tokenizer=tokenizer, storyline=["kite", "storm"], sentences=2, seed=0)
    print(tokenizer.decode(ids[0], skip_special_tokens=True))
    ```
  limits: *writer-limits

lstm:
  pipeline_tag: text-generation
  about: An LSTM story generator after Peng et al. (2018). Made with hf_storygen.
  use: *whole-writer
  credits:
    - The network follows "Towards Controllable Story Generation" (Peng, Ghazvininejad, May and Knight, 2018).
  limits:
    - *guarantee
    - *unfiltered
    - Call `generate` as above. transformers' text-generation pipeline loads no encoder-decoder, such as a storyline LSTM.

analyzer-adapter:
  pipeline_tag: text-classification
  about: A LoRA adapter that says how a story ends for its main character. Made with hf_storygen.
  use: |
    With hf_storygen:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    print(pipeline("story-analysis", repo)("Ann ran all day. She won the race.")["valence"])
    ```

    With transformers and peft alone. The input is a pair: the story's body, and its last sentence.

    ```python
    from peft import AutoPeftModelForSequenceClassification
    from transformers import AutoTokenizer

    repo = "$repo"
    model = AutoPeftModelForSequenceClassification.from_pretrained(repo, num_labels=3)
    inputs = AutoTokenizer.from_pretrained(repo)("Ann ran all day.", "She won the race.", return_tensors="pt")
    print(["happyEnding", "sadEnding", "cannotTell"][model(**inputs).logits.argmax()])
    ```
  limits: &analyzer-limits
    - It judges how a short story ends for its main character, and is no general sentiment classifier.
    - hf_storygen shows it only the last five sentences, up to 128 tokens.

analyzer:
  pipeline_tag: text-classification
  about: A classifier that says how a story ends for its main character. Made with hf_storygen.
  use: |
    With hf_storygen:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    print(pipeline("story-analysis", repo)("Ann ran all day. She won the race.")["valence"])
    ```

    With transformers alone. Read the repository's code, if it has any, before you trust it.

    ```python
    from transformers import pipeline

    repo = "$repo"
    classify = pipeline("text-classification", repo, trust_remote_code=True)
    print(classify({"text": "Ann ran all day.", "text_pair": "She won the race."})["label"])
    ```
  limits: *analyzer-limits

plot:
  pipeline_tag: other
  about: Samples plots, as events, in which given verbs happen in order. Made with hf_storygen.
  use: |
    With hf_storygen, which also tells the events in English:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    print(pipeline("plot-generation", repo)(["meet", "marry"], events=3, seed=0)["text"])
    ```

    With transformers alone. This repository's code is the sampler; read it before you trust it.

    ```python
    from transformers import AutoModel, AutoTokenizer

    repo = "$repo"
    model = AutoModel.from_pretrained(repo, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, trust_remote_code=True)
    ids = model.generate(["meet", "marry"], tokenizer=tokenizer, num_events=3, seed=0)
    print(tokenizer.decode_events(ids[0]))
    ```
  credits: &harrison
    - The method follows "Toward Automated Story Generation with Markov Chain Monte Carlo Methods and Deep Neural Networks" (Harrison, Purdy and Riedl, 2017).
    - Classes come from WordNet 3.0 (Princeton University) and VerbNet 3.2.4 (University of Colorado; Kipper et al. 2008). NOTICE has their terms.
  limits: &event-limits
    - Each event depends only on the one before it, so a plot keeps its cast but not a thread.
    - A verb class holds opposites, so `marry-36.2` may stand for a divorce.

chain:
  pipeline_tag: other
  about: A Markov chain over the words of events. Made with hf_storygen.
  use: |
    Read this repository's code before you trust it. With hf_storygen, `storygen plot --chain` tells its samples in English.

    ```python
    from transformers import AutoModel, AutoTokenizer

    repo = "$repo"
    chain = AutoModel.from_pretrained(repo, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, trust_remote_code=True)
    print(tokenizer.decode_events(chain.generate(num_events=3, seed=0)[0]))
    ```
  credits: *harrison
  limits:
    - It is sampled freely, so no pattern is guaranteed.

plot-part:
  pipeline_tag: other
  about: One network of a plot model, over events. Made with hf_storygen.
  use: |
    Read this repository's code before you trust it.

    ```python
    from transformers import AutoModel

    repo = "$repo"
    print(AutoModel.from_pretrained(repo, trust_remote_code=True).config.model_type)
    ```
  credits: *harrison
  limits:
    - It samples no plots by itself.

realiser:
  pipeline_tag: text-generation
  about: Tells a plot's events in English, one sentence each. Made with hf_storygen.
  use: |
    With hf_storygen, whose decoder makes it use each event's words:

    ```python
    from hf_storygen import pipeline

    repo = "$repo"
    print(pipeline("plot-generation", realiser=repo)(["meet", "marry"], events=3, seed=0)["text"])
    ```

    With transformers and peft alone, and no guarantee. An event is a line of `subject verb object; modifier:`.

    ```python
    from transformers import AutoModelForCausalLM, AutoTokenizer

    repo = "$repo"
    model, tokenizer = AutoModelForCausalLM.from_pretrained(repo), AutoTokenizer.from_pretrained(repo)
    inputs = tokenizer(tokenizer.eos_token + "\n Ann meets Bo; party:", return_tensors="pt")
    ids = model.generate(**inputs, max_new_tokens=12)[0, inputs["input_ids"].shape[1] :]
    print(tokenizer.decode(ids).partition("\n")[0])
    ```
  credits: *harrison
  limits:
    - It writes in the present tense, and makes up what an event leaves out. Nothing filters its words.
