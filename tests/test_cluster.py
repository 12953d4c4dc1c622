"""A real Dask scheduler with two worker processes, on loopback."""

import os
import signal
import socket

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import imbalance
from imbalance import engine, recipes, store
from imbalance.splits import Folds
from imbalance.table import Dataset


@pytest.fixture
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def study(data, home):
    return engine.Study([data], recipes.learners("LR", "LGBM"), recipes.corrections("full", "smote"), Folds(10))


def test_a_cluster_gives_the_local_results_and_gets_the_data_once(client, study, tmp_path, customers):
    def count_arrivals():
        Dataset.arrivals = 0

        def arrive(self, state):
            Dataset.arrivals += 1
            self.__dict__.update(state)

        Dataset.__setstate__ = arrive

    client.run(count_arrivals)
    remote = engine.fits(study, scheduler=client.scheduler.address, folder=tmp_path / "remote")
    pd.testing.assert_frame_equal(engine.tabulate(remote), engine.run(study))
    assert list(client.run(lambda: Dataset.arrivals).values()) == [1, 1]
    there, here = (
        imbalance.audit(customers(), "default", scheduler=address) for address in (client.scheduler.address, None)
    )
    assert there.to_dict() == here.to_dict()


def test_a_worker_killed_midway_changes_nothing(client, study, tmp_path, monkeypatch):
    victims, write = list(client.run(os.getpid).values())[:1], store.write_arrays

    def kill_after_first_result(*arguments):
        if victims:
            os.kill(victims.pop(), signal.SIGKILL)
        write(*arguments)

    monkeypatch.setattr(store, "write_arrays", kill_after_first_result)
    remote = engine.fits(study, scheduler=client.scheduler.address, folder=tmp_path / "remote")
    assert not victims
    pd.testing.assert_frame_equal(engine.tabulate(remote), engine.run(study))


def test_an_unreachable_scheduler_is_one_clear_line(home, command, customers, tmp_path):
    customers().to_csv(tmp_path / "table.csv", index=False)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = command(
            "audit",
            tmp_path / "table.csv",
            "--target",
            "default",
            "--out",
            tmp_path / "out",
            "--scheduler",
            address,
            timeout=120,
        )
    assert result.returncode == 1
    assert result.stderr.strip().startswith(f"error: No Dask scheduler answers at {address}")
