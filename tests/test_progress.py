from ermodel import progress


def test_a_long_job_says_what_it_is_doing_in_a_log(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with progress.progress(enabled=True) as report:
        for second in range(20):
            now[0] = second
            report("Sampling", second / 20)
    assert capsys.readouterr().err == "ermodel: Sampling (20%)\nermodel: Sampling (70%)\n"
