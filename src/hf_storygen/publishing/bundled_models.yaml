# The bundled models' facts, for their cards. A result is a measure, its data and its value. A test finds each value on
# the manual's `page`, which gives its command.
story-135m:
  license: apache-2.0
  about: >-
    The default writer of hf_storygen: a LoRA adapter that writes short everyday stories, with each keyword in its own
    sentence, in order, and with a happy or sad ending. It runs on a laptop's CPU.
  page: results.md
  results:
    - [Storylines followed, &test 500 Story Cloze test stories, 100.0%]
    - [Sentences with their keyword when the guarantee is off, *test, 94.2%]
    - [GPT-2 perplexity, *test, 25.9]
    - [Happy endings met, *test, 94.0%]
    - [Sad endings met, *test, 97.8%]
  method:
    - >-
      A storyline is one content word drawn from each sentence of a human story; those stories' own GPT-2 perplexity is 27.1.
      Endings are chosen by valence-roberta and judged by DistilBERT SST-2. No person has rated the stories.
  data:
    - One pass over 42,000 stories of ROCStories (Mostafazadeh et al. 2016), whose authors state no licence.
    - Their storylines were found by RAKE. Their endings are model-labelled, by a classifier that learned from a language model's labels.
  limits:
    - In a model's reading of 50 stories, about a third held together, and about a quarter had a slip of grammar.
    - It knows only plain English stories of five sentences. Longer stories and unrelated keywords read worse.
    - The recipe gives a close copy, not the same weights, since the loss and the labels' classifier differed early in its run.

valence-roberta:
  license: apache-2.0
  about: >-
    The default analyzer of hf_storygen: a LoRA adapter that says how a short story ends for its main character, as
    happyEnding, sadEnding or cannotTell.
  page: results.md
  results:
    - [Accuracy, &labels "1,004 held-out model labels of ROCStories", 83.4%]
    - [Agreement on happy or sad, "1,488 stories with StoryCommonsense's human votes", 86.5%]
  method:
    - >-
      The first figure has a standard error of 1.2 points. The votes are those of StoryCommonsense's crowd workers (Rashkin et
      al. 2018), and cannotTell counts as wrong there.
  data:
    - 7,569 stories of ROCStories (Mostafazadeh et al. 2016), whose authors state no licence.
    - All their labels are model-labelled, by a language model. The crowd labels of Peng et al. (2018) are not public.

valence-bilstm:
  license: apache-2.0
  about: >-
    The ending classifier of Peng et al. (2018): a BiLSTM with max pooling that labels a short story as happyEnding,
    sadEnding or cannotTell.
  page: reproducing.md
  results:
    - [Accuracy, *labels, 74.8%]
  method:
    - The standard error is 1.4 points, and the majority class scores 52.2%.
  data:
    - 32,145 stories of ROCStories (Mostafazadeh et al. 2016), whose authors state no licence.
    - All their labels are model-labelled, 7,569 by a language model and the rest by valence-roberta. The paper's crowd labels are not public.
  limits:
    - It is a baseline, and less often right than valence-roberta.

story-lstm:
  license: apache-2.0
  about: The uncontrolled LSTM language model of Peng et al. (2018). Its decoder can still force keywords in.
  page: reproducing.md
  results:
    - [Perplexity, &all-test "1,871 Story Cloze test stories", 27.14]
    - [Story Cloze accuracy, *all-test, 57.9%]
  method: &subwords
    - Perplexity is over 6,000 cased subwords, so it does not compare with the paper's. No person has rated the stories.
  data:
    - &roc 76,308 of the paper's 98,162 stories of ROCStories (Mostafazadeh et al. 2016), whose authors state no licence. 26,783 of them were recased automatically.
    - It learned from no labels.
  limits: &lstm-limits
    - It is a small baseline, which often loses a name or contradicts itself.

storyline-lstm:
  license: apache-2.0
  about: The storyline model of Peng et al. (2018), a BiLSTM encoder with an attentional LSTM decoder. It writes one sentence for each keyword.
  page: reproducing.md
  results:
    - [Perplexity given RAKE storylines, *all-test, 14.93]
    - [Storylines followed, &hundred 100 Story Cloze test stories, 100.0%]
    - [Sentences with their keyword when the guarantee is off, *hundred, 97.2%]
  method: *subwords
  data:
    - *roc
    - Storylines were found by RAKE or drawn at random, not labelled by people.
  limits: *lstm-limits

valence-lstm:
  license: apache-2.0
  about: The ending-controlled LSTM of Peng et al. (2018). It writes a happy or a sad last sentence for a story.
  page: reproducing.md
  results:
    - [Happy endings met, *test, 91%]
    - [Sad endings met, *test, 95%]
    - [Perplexity of endings given their valence, Story Cloze test stories with a happy or sad ending, 24.71]
  method:
    - The judge is DistilBERT SST-2, and no analyzer chose among candidates. No person has rated the stories.
  data:
    - *roc
    - Their endings are model-labelled, by valence-bilstm.
  limits:
    - It is a small baseline, and about half of its endings just name a feeling.

plot-romance:
  license: cc-by-sa-4.0
  about: >-
    Samples romance plots, as events, in which given verbs happen in order. It holds the word chain, the event-succession
    model and the Skipping RNN of Harrison et al. (2017), with a sampler that meets any pattern every time.
  page: plot-results.md
  results:
    - [Plots that hold their pattern, 50 random patterns with 20 plots each, 100%]
    - [Perplexity of the succession model, &openings The first ten events of the test plots, 23.6]
    - [Perplexity of the word chain, *openings, 28.5]
  data:
    - 3,215 romance film plots by English Wikipedia's contributors (CC BY-SA).
    - Their events are model-labelled, by rules over spaCy's parses. SemCor's annotators' senses settle ambiguous verbs.
  limits:
    - The films include violent ones.
    - By the one measure that asks no model, the Skipping RNN's summaries are no better than evenly spaced events.

realiser-135m:
  license: cc-by-sa-4.0
  about: A LoRA adapter that tells the events of plot-romance in English, one sentence each.
  page: plot-results.md
  results:
    - [Verb classes recovered from the text, &plots 30 sampled plots, 89%]
    - [Grammatical sentences (model-rated), *plots, 95%]
    - [Coherence from 1 to 5 (model-rated), *plots, 2.7]
  method:
    - One language model rated the plots blind. No person has rated them.
  data:
    - 18,963 clauses of romance film plots by English Wikipedia's contributors (CC BY-SA).
    - Their events are model-labelled, by rules over spaCy's parses.
  limits:
    - Most of its slips are a verb with the wrong complement.
