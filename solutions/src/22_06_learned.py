# %% [markdown]
# # 22.6 Learned positions
#
# It took some thought to design the sinusoidal encoding. Nobody designs word embeddings: they start as random numbers, and training finds good ones. Why not treat "position 7" as one more word, and let the model work out what it should mean?
#
# GPT-2 and BERT do exactly that. What does such a model learn, and what does it know about a position that it has never seen?
#
# **You will** write a table's lookup and its gradient, count its cost, and train one until it can find the previous token.
#
# **Time:** about 45 minutes.

# %% tags=["setup"]
import numpy as np

import posenc_lib
from autograder import check, hint

np.set_printoptions(precision=3, suppress=True)

# %% [markdown]
# ## A table in place of a formula
#
# A learned encoding is a matrix $E$ with one row for each position. A token at position $p$ enters the model as $x + E_p$, just as it did with $\mathrm{PE}(p)$. We have to choose the number of rows before training starts. Here is a new table for 8 positions and 4 channels.

# %%
table = posenc_lib.learned_table(8, 4)
table

# %% [markdown]
# It is small random noise. Nothing in it says that row 3 comes after row 2, or is closer to it than to row 7. Now a text of 11 tokens arrives.

# %%
for p in range(6, 11):
    try:
        learned = f"{posenc_lib.lookup(table, p)[0]:.3f}"
    except ValueError:
        learned = "no such row"
    print(f"position {p:2}, column 0: sinusoidal {posenc_lib.sinusoidal(p, 4)[0]:6.3f}, learned {learned}")

# %% [markdown]
# A formula has a value everywhere, but a table simply ends. This is why BERT reads at most 512 tokens and GPT-2 at most 1,024: those are the positions that their tables have rows for.
#
# The table has another edge, and it is the more dangerous one. A slip in counting can easily produce position −1. **Predict** what NumPy does with that.

# %%
print("position -1:", table[-1])
print("position  7:", table[7])

# %% [markdown]
# NumPy quietly hands over the last row, and the model would go on to give slightly wrong answers.

# %% [markdown] tags=["exercise:table-lookup"]
# Write a lookup that stops at both edges. A good error message says which position came, and how many the table holds.

# %% tags=["answer:table-lookup"]
def lookup(table, positions):
    ### BEGIN SOLUTION
    outside = (positions < 0) | (positions >= len(table))
    if outside.any():
        raise ValueError(f"no row for position {positions[outside][0]}: the table holds 0 to {len(table) - 1}")
    return table[positions]
    ### END SOLUTION

# %% [markdown]
# ## Why not a longer table?
#
# One reason is that the rows are not free. The sinusoidal encoding has no *parameters*, that is, no numbers to be trained and stored. In a table, every entry is one.

# %% [markdown] tags=["exercise:table-cost"]
# Work out the bill for a table of any size. Models store their numbers in 32 bits, or often in 16 to save memory.

# %% tags=["answer:table-cost"]
def table_cost(max_positions, d_model, bits):
    ### BEGIN SOLUTION
    parameters = max_positions * d_model
    return parameters, parameters * bits // 8
    ### END SOLUTION

# %% [markdown]
# Here is a table of realistic size, weighed by NumPy. (A KB is 1,024 bytes.)

# %%
realistic = posenc_lib.learned_table(2048, 768).astype(np.float32)
print(f"{realistic.shape}: {realistic.size:,} parameters, {realistic.nbytes // 1024:,} KB in float32")

# %% [markdown]
# That is little in a model of a hundred million parameters. But the cost grows in step with the length, so 64 times as many positions would need as many parameters as that whole model. There is also a second reason, and to see it we have to train.
#
# ## How a row learns
#
# Training measures how wrong the model is with one number, the *loss* $\mathcal L$. The *gradient* says how fast the loss rises with each parameter, and each step of training moves every parameter a little in the opposite direction.
#
# Suppose that token $t$ of a batch stands at position $p_t$, and so gets a copy of row $p_t$. The layers above tell us $g_t$, the *upstream* gradient of the loss with respect to that copy. What is the gradient for the table?
#
# Nudge row $p$ by a small vector $\delta$. Every copy of that row moves by $\delta$, and each changes the loss by $g_t\cdot\delta$. No other token notices. Small changes add up, so
#
# $$\frac{\partial \mathcal L}{\partial E_p} = \sum_{t\,:\;p_t = p} g_t .$$

# %% [markdown] tags=["exercise:table-gradient"]
# Write that for all the rows. Positions do repeat, since every sentence in a batch has a position 0: sentences of three tokens and of two give `positions = [0, 1, 2, 0, 1]`.

# %% tags=["answer:table-gradient"]
def table_gradient(positions, upstream, max_positions):
    ### BEGIN SOLUTION
    gradient = np.zeros((max_positions, upstream.shape[1]))
    for p, g in zip(positions, upstream, strict=True):
        gradient[p] += g
    return gradient
    ### END SOLUTION

# %% [markdown]
# ## Train one
#
# We give our table a job that needs position and nothing else: **each token must attend to the one before it**, and the first to itself. The model is as small as can be. There are no words. Channels 0 and 1 of a position's row are its query, and channels 2 and 3 are its key.
#
# A token's loss is $-\log w$, where $w$ is the weight that it gives to the right key. The next cell works out the upstream gradient, and you can take it on trust.
#
# If you would rather check it: in terms of the token's scores, its loss is $\log\sum_j e^{s_j} - s_\text{right}$. Differentiate, and the gradient for score $j$ is the weight $w_j$, less 1 if $j$ is the right key. Each score is $q\cdot k/\sqrt2$, so a query's gradient is a weighted sum of keys, and a key's is a weighted sum of queries.

# %%
def look(rows):
    """The attention weights among the tokens that got these rows."""
    return posenc_lib.attention(rows[:, :2], rows[:, 2:], rows)[1]


def loss_and_upstream(rows):
    """One sentence's total loss, and its gradient with respect to each token's row."""
    weights = look(rows)
    wanted = np.eye(len(rows), k=-1)  # 1 just below the diagonal
    wanted[0, 0] = 1
    error = (weights - wanted) / np.sqrt(2)
    upstream = np.hstack([error @ rows[:, 2:], error.T @ rows[:, :2]])
    return -np.log(weights[wanted == 1]).sum(), upstream

# %% [markdown]
# The batch is four sentences, of 3, 4, 5 and 6 tokens. If your `table_gradient` passes its check, it does the training.

# %% tags=["slow"]
from autograder import judge

yours = judge("table-gradient", table_gradient).status == "passed"
gradient_of = table_gradient if yours else posenc_lib.table_gradient
batch = [np.arange(length) for length in [3, 4, 5, 6]]
history, losses = [table], []

for _ in range(300):
    loss, upstream = zip(*(loss_and_upstream(history[-1][p]) for p in batch), strict=True)
    gradient = np.array(gradient_of(np.concatenate(batch), np.concatenate(upstream), 8))
    history.append(history[-1] - 0.05 * gradient)
    losses.append(sum(loss) / sum(map(len, batch)))

print("trained with", "your gradient" if yours else "the library's gradient")
print(f"loss per token: {losses[0]:.3f} at first, {losses[-1]:.3f} at the end")

# %% [markdown]
# It has learned something. With two channels each, the queries and keys can be drawn. Drag the slider back to step 0, and watch them find their places.

# %% tags=["figure"]
from posenc_lib import plots


def draw_training(step=299):
    rows = history[step]
    fig, (curve, plane, grid) = plots.figure(f"Step {step}: training turns each query towards the key before it", 1, 3, size=(10, 3.6), width_ratios=[0.75, 1.1, 1])
    curve.plot(losses, color="0.5")
    curve.plot(step, losses[step], "o", color=plots.COLORS[2])
    curve.set(xlabel="step", ylabel="loss per token")
    for p, (query, key) in enumerate(rows[:6].reshape(6, 2, 2)):
        plane.plot([0, key[0]], [0, key[1]], color=plots.COLORS[1], marker="s", markevery=[1])
        plane.annotate(f"k{p}", key, xytext=(20, -5) if p == 5 else 22 * key / np.hypot(*key), textcoords="offset points", ha="center", va="center", color=plots.COLORS[1])
        plane.plot(*query, "o", color=plots.COLORS[0])
        plane.annotate(f"q{p}", query, xytext=(14 if p in (1, 2, 3) else -14) * np.array([query[1], -query[0]]) / np.hypot(*query), textcoords="offset points", ha="center", va="center", color=plots.COLORS[0])
    plane.set(aspect="equal", xlim=(-5, 5), ylim=(-5, 5), xlabel="first channel", ylabel="second channel", title="queries (dots) and keys (lines)")
    plots.heatmap(grid, look(rows[:6]), xlabel="key position", ylabel="query position", title="weights, six tokens", limits=(0, 1), colorbar="weight")
    return fig


plots.explore(draw_training, step=[0, 10, 20, 30, 40, 50, 60, 80, 100, 150, 200, 299])

# %% [markdown]
# The keys have fanned out like the hours on a clock face, and each query points along the key that it wants. (Key 5 is the exception. No token wants it, so it only has to stay out of the way.) Nobody mentioned circles: they are just a good way to keep several directions apart.
#
# But read the keys' numbers round the face. They are not in order, so no single turn takes each key to the next, as $M(1)$ did for the sinusoidal encoding. The table has memorised six separate facts, and not the rule "one before".
#
# **Predict:** the table has eight rows, so a sentence of eight tokens raises no error. What will its last two tokens attend to?

# %% tags=["figure"]
from posenc_lib import plots

fig, axes = plots.figure("Rows 6 and 7 never moved, and their tokens do not know where to look", 1, 3, size=(10, 3.6), width_ratios=[1, 1, 1.7], sharey=True)
plots.heatmap(axes[0], history[0], xlabel="channel", ylabel="position", title="the table before", limits=(-4, 4), digits=2)
plots.heatmap(axes[1], history[-1], xlabel="channel", ylabel="", title="the table after", limits=(-4, 4), digits=2)
plots.heatmap(axes[2], look(history[-1]), xlabel="key position", ylabel="", title="weights, eight tokens", limits=(0, 1), digits=2)
plots.show(fig)

# %% tags=["slow"]
for p, distance in enumerate(np.linalg.norm(history[-1] - history[0], axis=1)):
    print(f"row {p}: used by {sum(p in sentence for sentence in batch)} of the 4 sentences, moved {distance:.3g}")

# %% [markdown]
# They spread their attention almost evenly, like the untrained model, because their rows are exactly as they began. That is the second reason against a longer table: a row is of no use until training texts reach it.
#
# So a table has two limits: the rows that it has, which an error will tell you about, and the rows that were trained, which nothing will. (Training often includes *weight decay*, which shrinks every parameter a little at each step. That would shrink the unused rows, but teach them nothing.)
#
# ### Explain: would more training help?
#
# A colleague wants the model to handle 16 tokens. They propose a table of 16 rows, trained on the same four sentences for a hundred times as many steps. In two or three sentences, use the formula for the gradient to say what will happen, and say what they should do instead.

# %% [markdown] tags=["written:untrained-rows:2"]
# ### BEGIN SOLUTION
# The gradient of row $p$ is a sum over the tokens at position $p$. No sentence reaches positions 6 to 15, so those sums are empty, the gradient is exactly zero at every step, and the rows stay random however long training runs: nothing ties one row to another. They should train on sentences that reach position 15, or use a scheme whose positions share a rule, and then test it at that length.
#
# *Rubric: 1 point for the unused rows getting zero gradient, whatever the number of steps; 1 point for a remedy that puts tokens at those positions in training, or that shares structure between positions.*
# ### END SOLUTION

# %% [markdown]
# ## What to remember
#
# - A learned encoding is a table with one trained row for each position, added to the embeddings once.
# - It costs `max_positions × d_model` parameters, and is free to become whatever the task needs.
# - It has no row past its end. Refuse such positions, and negative ones, loudly.
# - A row's gradient is the **sum** over the tokens that used it. A row that training never reaches stays as it began.
#
# In [lab D](lab_d_real_models.ipynb) you can see what GPT-2's table became. Our own had to learn "one before" separately at every position. Could we build that idea in, so that it holds everywhere at once? Next: [22.7 Rotary position embedding](22_07_rope.ipynb).
