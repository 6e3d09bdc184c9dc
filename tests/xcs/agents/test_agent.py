import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError, XCSAgent, load_model
from parsimon.xcs.agents import episodes
from parsimon.xcs.agents.encoding import Observer
from parsimon.xcs.agents.spaces import Feature

SAMPLE = Path(__file__).parent / "samples" / "agent-2.json"
QUICK = {"random_state": 0, "random_steps": 200}


class Guess(gym.Env):
    """One step, which pays if the action says whether an unbounded `level` is above 1,000."""

    observation_space = spaces.Dict(
        {"level": spaces.Box(-np.inf, np.inf, (1,)), "colour": spaces.Discrete(3, start=1)}
    )
    action_space = spaces.Discrete(2, start=5)

    def __init__(self, steps_before_ctrl_c=-1):
        self._left = steps_before_ctrl_c

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        level = self.np_random.normal(1000, 300, 1)
        self._seen = {"level": level, "colour": self.np_random.integers(1, 4)}
        return self._seen, {}

    def step(self, action):
        self._left -= 1
        if self._left == 0:
            raise KeyboardInterrupt
        return self._seen, float(action == 5 + (self._seen["level"][0] > 1000)), True, False, {}


def env_with(observations, actions):
    env = gym.Env()
    env.observation_space, env.action_space = observations, actions
    return env


def stored(agent, path):
    agent.save(path, rows=True)
    return path.read_bytes()


def test_it_learns_from_unbounded_named_observations_and_prints_a_short_policy():
    agent = XCSAgent(action_names=["low", "high"], **QUICK).learn(Guess(), steps=3000)
    assert (agent.steps_, agent.episodes_, agent.complete_) == (3000, 3000, True)
    assert agent.evaluate(Guess()) > 0.9
    assert [agent.act({"level": [x], "colour": 2}) for x in (300, 1700)] == [5, 6]
    policy = agent.policy(Guess(), max_rules=2)
    assert [test.feature for test in policy.rules[0].tests] == ["level"]
    assert f"earns a mean return of {policy.mean_return:.4g} over 100" in str(policy)
    env, earned = Guess(), []
    for episode in range(100):
        earned.append(env.step(policy.act(env.reset(seed=None if episode else 0)[0]))[1])
    assert policy.mean_return == np.mean(earned) > 0.9
    assert "has not been played" in str(agent.policy())


def test_cartpole_is_balanced():
    env = gym.make("CartPole-v1")
    agent = XCSAgent(random_state=0).learn(env, steps=40_000)
    assert agent.evaluate(env, 30) >= 195


def test_the_slippery_lake_is_crossed_and_the_list_is_the_same_policy():
    env = gym.make("FrozenLake-v1")
    agent = XCSAgent(random_state=0).learn(env)
    policy = agent.policy(env, episodes=500)
    assert policy.mean_return == agent.evaluate(env, 500) >= 0.65
    assert len(policy.rules) <= 4


@pytest.mark.parametrize(("terminated", "value"), [(True, 1), (False, 2)])
def test_in_the_users_own_loop_truncation_is_not_termination(terminated, value):
    env = env_with(spaces.Discrete(1), spaces.Discrete(1))
    agent = XCSAgent(env, discount=0.5, **QUICK)
    for _ in range(1000):
        agent.observe(0, agent.explore(0), 1, 0, terminated, not terminated)
    assert agent.payoffs(0) == pytest.approx([value])


def test_acting_changes_nothing_and_a_reloaded_agent_goes_on_as_it_would_have(tmp_path):
    env, path = gym.make("CartPole-v1"), tmp_path / "agent.json"
    agent, twin = (XCSAgent(**QUICK).learn(env, steps=1500) for _ in range(2))
    before = stored(twin, path)
    agent.act([100, -100, np.nan, np.inf])
    agent.evaluate(env, 3)
    agent.policy()
    assert stored(agent, path) == before
    again = load_model(path)
    assert stored(again.learn(env, steps=1000), path) == stored(agent.learn(env, steps=1000), path)
    assert again.steps_ == 2500


class Corridor(gym.Env):
    """Pays 1 a step, and ends after `length`."""

    observation_space = action_space = spaces.Discrete(1)

    def __init__(self, length=2000):
        self._length = length

    def reset(self, *, seed=None, options=None):
        self._steps = 0
        return 0, {}

    def step(self, action):
        self._steps += 1
        return 0, 1.0, self._steps >= self._length, False, {}


def test_a_long_task_is_played_to_its_end():
    with pytest.warns(UserWarning, match="cut short after 1,500 steps"):
        agent = XCSAgent(**QUICK).learn(Corridor(), steps=300)
    assert agent.evaluate(Corridor(), 2) == agent.policy(Corridor(), episodes=2).mean_return == 2000


def test_an_environments_own_limit_holds_while_learning_too():
    env = gym.make(
        gym.envs.registration.EnvSpec("Corridor-v0", Corridor, max_episode_steps=3000),
        disable_env_checker=True,
    )
    agent = XCSAgent(**QUICK).learn(env, episodes=1)
    assert (agent.steps_, agent.curve_[-1].mean_return) == (2000, 2000)


def test_an_episode_without_end_is_told(monkeypatch):
    monkeypatch.setattr(episodes, "ENDLESS", 3000)
    with pytest.warns(UserWarning, match="had not ended after 3,000 steps"):
        assert XCSAgent(Corridor()).evaluate(Corridor(np.inf)) == 3000


def test_the_stored_sample_acts_as_it_did():
    agent = load_model(SAMPLE)
    assert [agent.act({"level": [x], "colour": 1}) for x in (700, 1300)] == [5, 6]
    assert agent.learn(Guess(), steps=100).steps_ == 400


def test_ctrl_c_keeps_the_agent_so_far():
    agent = XCSAgent(**QUICK)
    with pytest.raises(KeyboardInterrupt):
        agent.learn(Guess(steps_before_ctrl_c=12_000))
    assert not agent.complete_
    assert agent.evaluate(Guess()) > 0.9


@given(st.lists(st.tuples(st.floats(width=32), st.floats(width=32)), min_size=1))
def test_one_observation_is_encoded_as_many_are(rows):
    features = (Feature("x", -np.inf, np.inf, False), Feature("kind", -1, 2, True))
    encoding = Observer.fitted(features, np.array(rows), 4)
    singly = [encoding.levels_of_one(list(row)) for row in rows]
    assert np.array_equal(encoding.levels(np.array(rows)), singly)
    assert (np.array(singly) <= encoding.features["missing"]).all()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: XCSAgent(gym.make("Pendulum-v1")), r"space Box\(.* is continuous"),
        (lambda: XCSAgent("CartPole-v1"), "Expected an environment"),
        (lambda: XCSAgent(env_with(spaces.Text(3), spaces.Discrete(2))), "the space Text"),
        (lambda: XCSAgent(env_with(spaces.Box(0, 1, (99, 99)), spaces.Discrete(2))), "at most"),
        (lambda: XCSAgent(discont=0.9), "Did you mean 'discount'"),
        (lambda: XCSAgent(Guess(), action_names=["one"]), "2 different names"),
        (lambda: XCSAgent().act(0), "knows no environment"),
        (lambda: XCSAgent(Guess()).act(([1, 2], {"prob": 1})), r"env.reset\(\) returns"),
        (lambda: XCSAgent(Guess()).policy(), "no rules yet"),
        (lambda: XCSAgent(Guess()).learn(gym.make("CartPole-v1")), "not those of this"),
        (lambda: XCSAgent(Guess()).observe([1, 2], 0, 1, [1, 2], True), "0 is not one of"),
        (lambda: XCSAgent(Guess()).observe([1, 2], 5, np.nan, [1, 2], True), "finite"),
    ],
)
def test_misuse_is_named(use, message):
    with pytest.raises(InputError, match=message):
        use()


def test_the_command_saves_an_agent_that_predict_refuses(cli, tmp_path):
    out, plot = tmp_path / "agent.json", tmp_path / "curve.svg"
    done = cli(
        "solve", "gym:Blackjack-v1", "--trials", 4000, "--out", out, "--plot", plot, "--json"
    )
    result = done.json
    assert (result["trials"], result["solved_at"], result["complete"]) == (4000, None, True)
    assert -0.25 < result["mean_return"] < 0.1
    assert "player_sum" in json.dumps(result["policy"])
    assert load_model(out).act((21, 5, 0)) == 0
    assert "Mean return" in plot.read_text()
    assert "holds an agent" in cli("predict", out, "sklearn:iris").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gym:CartPool-v1", "Did you mean: `CartPole`"),
        ("gym:Pendulum-v1", "is continuous"),
        ("gym:CartPole-v1 --noise 1", "--noise does not apply"),
        ("multiplexer:6 --out agent.json", "--out saves an agent"),
    ],
)
def test_the_command_refuses_by_name(cli, arguments, message):
    status, _, err = cli("solve", *arguments.split())
    assert status == 2
    assert message in err
