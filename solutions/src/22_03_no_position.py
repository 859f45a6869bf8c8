# %% [markdown]
# # 22.3 Attention without position
#
# "Dog bites man" is not news. "Man bites dog" is. The words are the same, and all the meaning that differs is in their order.
#
# Can attention, the heart of a transformer, tell the two apart? It cannot, and this course is about the ways to put that right.
#
# **You will** build attention from dot products, prove that it is blind to order, and find one thing that lets a little order back in. You need NumPy and the dot product, and nothing else.
#
# **Time:** about 50 minutes.
#
# ## How this works
#
# Run the cells from top to bottom with **Shift+Enter**. An exercise has two cells:
#
# 1. **Your answer.** Write it in place of `raise NotImplementedError()` or `...`, and run the cell.
# 2. **`check(...)`.** Run it to try your answer, as often as you like. If the answer is wrong, it names the mistake where it can, and otherwise shows a small input that fails.
#
# If you are stuck, run `hint("softmax")` in a new cell, with the name that stands in that exercise's `check`. Run it again for the next hint. You can skip an exercise and come back, as the rest of the notebook still runs. The demonstrations use `posenc_lib`, the course's small library; your answers may call only the parts of it that the exercise lists.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint

np.set_printoptions(precision=4, suppress=True)

# %% [markdown]
# ## Order for free
#
# A model sees each word, or *token*, as a vector called its *embedding*. The entries of the vector are its *channels*. Ours have three channels, and a sentence is a matrix with one word in each row.

# %%
embedding = {"dog": [1, 0.2, 0.5], "bites": [0.3, 0.8, 0.1], "man": [0.5, 0.4, 0.9]}


def embed(sentence):
    return np.array([embedding[word] for word in sentence.split()])


embed("dog bites man")

# %% [markdown]
# Before transformers, language models were mostly *recurrent*. A recurrent network reads one word at a time, and folds each into a running state. Here is a toy one.

# %%
for sentence in ["dog bites man", "man bites dog"]:
    state = np.zeros(3)
    for word in embed(sentence):
        state = np.tanh(0.5 * state + word)
    print(sentence, "→", state)

# %% [markdown]
# Nobody told it about position, and yet the two sentences end in different states. The order is in the loop: the first word goes through `tanh` three times, and the last only once.
#
# That loop is also the weakness. Word 1000 has to wait for the 999 before it. Attention drops the loop and lets every word look at every other at once, which is why transformers train so well on parallel hardware. But the order goes out with the loop, and has to be put back by hand.
#
# Here is a map of where that can be done. A transformer is a stack of *layers*. In each, attention mixes the words, and then a *feed-forward* step works on each word alone. Q, K and V are the queries, keys and values that we meet next, and each coloured arrow is a later part of the course.

# %% tags=["figure"]
from posenc_lib import plots

plots.show(plots.entry_points())

# %% [markdown]
# ## Attention in three steps
#
# Each word has a **query** (what it is looking for), a **key** (what it can be found by) and a **value** (what it hands over). Queries and keys have $d$ channels.
#
# 1. **Score** word $i$'s query against word $j$'s key: $s_{ij} = q_i\cdot k_j/\sqrt d$. A sum of $d$ random terms is typically $\sqrt d$ times as large as one, so the division keeps the scores at the same size for any width.
# 2. **Weigh.** Turn each row of scores into positive weights $w_{ij}$ that sum to 1.
# 3. **Mix.** Word $i$'s output is the weighted average of the values, $\sum_j w_{ij}\,v_j$.
#
# Step 2 is the *softmax*. The exponential makes each score positive, and the division makes the row sum to 1:
#
# $$\operatorname{softmax}(s)_j = \frac{e^{s_j}}{\sum_l e^{s_l}} .$$
#
# There is a trap in it. A float cannot hold $e^{1000}$, and $e^{-1000}$ rounds to 0. The way out is that subtracting the same number $c$ from a whole row changes nothing, as the factor $e^{-c}$ cancels:
#
# $$\frac{e^{s_j-c}}{\sum_l e^{s_l-c}} = \frac{e^{-c}\,e^{s_j}}{e^{-c}\sum_l e^{s_l}} .$$

# %%
posenc_lib.softmax([[1, 2, 3], [1001, 1002, 1003], [-1003, -1002, -1001]])

# %% [markdown] tags=["exercise:softmax"]
# Write your own, with a $c$ that keeps every row safe. NumPy's `sum` and `max` take an `axis` to work along, and `keepdims=True` leaves that axis in place with length 1.
#
# If you would like to see what `check` does with a mistake, try the formula without any $c$ first.

# %% tags=["answer:softmax"]
def softmax(scores):
    ### BEGIN SOLUTION
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
    ### END SOLUTION

# %% [markdown] tags=["exercise:attention-weights"]
# Now put steps 1 and 2 together. There need not be as many queries as keys. Call `posenc_lib.softmax`, so that this answer does not depend on your last one.

# %% tags=["answer:attention-weights"]
def attention_weights(q, k):
    ### BEGIN SOLUTION
    d = q.shape[1]
    return posenc_lib.softmax(q @ k.T / np.sqrt(d))
    ### END SOLUTION

# %% [markdown]
# ## Dog bites man
#
# A real model makes queries, keys and values by multiplying each embedding by three trained matrices. To keep the numbers readable, we use the embedding itself for all three. `posenc_lib.attention(q, k, v)` does the three steps, and returns the output and the weights.

# %%
def attend(sentence, mask=None):
    x = embed(sentence)
    return posenc_lib.attention(x, x, x, mask=mask)


output, weights = attend("dog bites man")
weights.round(2)

# %% [markdown]
# The first row says that "dog" gives 40% of its attention to itself, 26% to "bites" and 34% to "man".
#
# **Predict** before you run the next cell: in "man bites dog", how much attention does "dog" give to "man"? A guess that turns out wrong teaches more than no guess.

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Swapping the words moves the nine weights, and changes none of them", 1, 2, size=(7.5, 3.2))
for ax, sentence in zip(axes, ["dog bites man", "man bites dog"], strict=True):
    words = sentence.split()
    plots.heatmap(ax, attend(sentence)[1], xlabel="key: the word looked at", ylabel="query: the word that looks", title=sentence, rows=words, columns=words, limits=(0.2, 0.45), digits=2)
plots.show(fig)

# %% [markdown]
# Still 34%, although the dog has gone from biter to bitten. Now look at the middle row, where the verb gives 0.32 to each noun. It is tempting to conclude:
#
# > **Claim.** Without position, "bites" weights its subject and its object exactly alike.
#
# **Predict:** will that survive two more decimal places?

# %%
for sentence in ["dog bites man", "man bites dog"]:
    verb_row = dict(zip(sentence.split(), attend(sentence)[1][1], strict=True))
    print(f"{sentence}: 'bites' gives {verb_row['dog']:.4f} to dog and {verb_row['man']:.4f} to man")

# %% [markdown]
# It does not: that was an accident of rounding. Attention tells "dog" from "man" perfectly well, since they are different vectors. What is exact is that **each word gets the same weight in both orders**. The verb knows which words are there, and not which of them is its subject.

# %% [markdown] tags=["exercise:reorder-weights"]
# If that holds for every shuffle, you can work out a shuffled sentence's weights without computing a single dot product. For instance, `order = [1, 2, 0]` turns "dog bites man" into "bites man dog". Where does each of the nine weights go?

# %% tags=["answer:reorder-weights"]
def reorder_weights(weights, order):
    ### BEGIN SOLUTION
    return weights[order][:, order]
    ### END SOLUTION

# %% [markdown]
# ## Why it must be so
#
# Put the three steps into one formula, for the output of a word whose query is $q$:
#
# $$\text{output} = \frac{\sum_j e^{\,q\cdot k_j/\sqrt d}\;v_j}{\sum_j e^{\,q\cdot k_j/\sqrt d}} .$$
#
# The index $j$ only says which key goes with which value. It never enters the arithmetic. Shuffling the sentence changes the order of the terms in the two sums, and a sum does not care about the order of its terms. So each word gets the output that it got before, in its new row. For any shuffle $P$ of the rows of a sentence $X$,
#
# $$\operatorname{attention}(PX) = P\,\operatorname{attention}(X) .$$
#
# This is called **permutation equivariance**: shuffle before or shuffle after, it comes to the same. The proof used nothing about our three words, so let us try it on 50 random ones, with random matrices for the queries, keys and values.

# %%
rng = np.random.default_rng(0)
text, shuffle = rng.normal(size=(50, 16)), rng.permutation(50)
w_q, w_k, w_v = rng.normal(size=(3, 16, 16)) / 4


def layer(x):
    return posenc_lib.attention(x @ w_q, x @ w_k, x @ w_v)[0]


print("shuffle before = shuffle after:", np.allclose(layer(text[shuffle]), layer(text)[shuffle]))

# %% [markdown] tags=["exercise:sentence-vector"]
# To decide whether a sentence is news, a classifier needs one vector for the whole of it. A common way to get one is to average the outputs, which is called *pooling*.

# %% tags=["answer:sentence-vector"]
def sentence_vector(x):
    ### BEGIN SOLUTION
    output, weights = posenc_lib.attention(x, x, x)
    return output.mean(axis=0)
    ### END SOLUTION

# %% [markdown]
# Three words can stand in six orders. **Predict:** how many different sentence vectors do they give?

# %%
from itertools import permutations

orders = [" ".join(words) for words in permutations(embedding)]
for sentence in orders:
    print(sentence, "→", np.average(attend(sentence)[0], axis=0))

# %% [markdown]
# One. An average is another sum, so pooling removes even the order of the rows. The result is **permutation invariant**: the sentence has become a bag of words. A classifier that reads this vector must give the same answer to all six, however long we train it.

# %% [markdown] tags=["exercise:what-sees-order"]
# Decide before you read on. Answer with a letter in quotes.

# %% tags=["answer:what-sees-order"]
### BEGIN SOLUTION
what_sees_order = "c"
### END SOLUTION

# %% [markdown]
# ## A crack in the symmetry
#
# A model that is trained to predict the next word must not be allowed to see it. So its attention has a **causal mask**: each score whose key comes after its query is set to $-\infty$, and the softmax turns that into a weight of 0.

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Under a causal mask, a word's weights depend on where it stands", 1, 2, size=(7.5, 3.2))
for ax, sentence in zip(axes, ["dog bites man", "man bites dog"], strict=True):
    words = sentence.split()
    plots.heatmap(ax, attend(sentence, posenc_lib.causal_mask(3))[1], xlabel="key: the word looked at", ylabel="query: the word that looks", title=sentence, rows=words, columns=words, digits=2)
plots.show(fig)

# %% [markdown]
# On the left "dog" sees only itself, and on the right it sees everything. Here are the six sentence vectors again.

# %%
for sentence in orders:
    print(sentence, "→", np.average(attend(sentence, posenc_lib.causal_mask(3))[0], axis=0))

# %% [markdown]
# All six differ. But the mask is a roundabout way to learn about order. Compare the output of the *last* word, the one from which the next word would be predicted, in two sentences that end alike:

# %%
for sentence in ["dog bites man", "bites dog man"]:
    print(sentence, "→", attend(sentence, posenc_lib.causal_mask(3))[0][-1])

# %% [markdown]
# ### Explain: what does the mask change?
#
# In two or three sentences: which step of the proof of equivariance fails under a causal mask? And why, even so, are those last two outputs the same? Double-click the cell below to write in it. There is no `check` for prose, but the solved notebook has a model answer.

# %% [markdown] tags=["written:mask-and-order:2"]
# ### BEGIN SOLUTION
# The proof needs each word to sum over the same words after the shuffle as before. Under the mask a word sums only over itself and the words before it, so a shuffle changes *which* terms are in its sums, and not just their order. The last word, though, sees the whole sentence: in both sentences "man" sums over the same three words, and the order of those terms still makes no difference.
#
# *Rubric: 1 point for a shuffle changing the set of words that a word sums over; 1 point for the last word having the same query and the same set in both sentences.*
# ### END SOLUTION

# %% [markdown]
# With several layers, a masked model can piece more of the order together, since each earlier word's output reflects what that word could see. Most models do not rely on that, and are told the positions outright. In [22.8](22_08_comparing.ipynb) we train one masked layer without them, and see how little it can do.
#
# ## What to remember
#
# - Recurrence gets order from its loop. Attention has no loop, only sums over words.
# - Attention is **permutation equivariant**: shuffle the words, and the outputs are shuffled in the same way. After pooling, nothing of the order is left.
# - That does not make different words' weights equal. It makes each word's weight the same in every order.
# - A causal mask breaks the symmetry, but within one layer each word still sees its past as a bag of words.
#
# So we need to stamp each word with its position. What should the stamp look like? Next: [22.4 The sinusoidal encoding](22_04_sinusoidal.ipynb).
