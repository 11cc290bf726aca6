"""Every way to write down that Ann > Bob > Cy gives that order, or a message."""

import io

import numpy as np
import pandas as pd
import pytest

import genbits


def table(text):
    return pd.read_csv(io.StringIO(text.replace("|", "\n")), dtype=str, keep_default_na=False)


def ranked(text, **options):
    return genbits.rank(table(text), capacity=False, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("left,right,winner|Ann,Bob,left|Cy,Bob,right|Cy,Ann,tie|Ann,Cy,Left", {}),
        ("model_a,model_b,winner|Ann,Bob,model_a|Cy,Bob,model_b|Cy,Bob,tie (bothbad)|Ann,Cy,A", {}),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie|Ann,Bob,1,0,0|Cy,Bob,0,1,0|Cy,Bob,0,0,1", {}),
        ("HomeTeam,AwayTeam,FTR|Bob,Ann,A|Bob,Cy,H|Cy,Bob,D", {}),
        ("away_team,home_team,home_score,away_score|Ann,Bob,2,10|Bob,Ann,10,2|Cy,Bob,1,0|Cy,Ann,,", {}),
        ("White,Black,Result|Bob,Ann,0-1|Bob,Cy,1-0|Cy,Bob,1/2-1/2|Cy,Ann,*", {}),
        ("player1,player2,winner|Bob,Ann,2|Bob,Cy,1", {}),
        ("team 1,team 2,winner|Bob,Ann,Ann|Bob,Cy, bob|Cy,Bob,draw", {}),
        ("Loser,Winner|Bob,Ann|Cy,Bob|Cy,Cy", {}),
        ("winner,loser,draw|Ann,Bob,no|Ann,Bob,|Bob,Cy,no|Cy,Bob,yes|Cy,Bob,TRUE", {}),
        ("winner,loser,count|Ann,Bob,9|Bob,Ann,1|Bob,Cy,9|Cy,Bob,1|Cy,Ann,0", {}),
        ("p,q,s,t|Ann,Bob,70,72|Cy,Bob,75,71", {"left": "p", "right": "q", "scores": ["s", "t"], "best": "low"}),
        ("a,b,time a,time b|Ann,Bob,9.8,9.9|Cy,Bob,10.2,9.9", {"scores": ["time a", "time b"]}),
        ("voter,Cy,Ann,Bob|1,3,1,2|2,3,1,2|3,2,1,3", {}),
        ("voter,Cy,Ann,Bob|1,1,5,4|2,,5,3|3,2,2,", {"best": "high"}),
        ("voter,choice 3,choice 1,choice 2|u,Cy,Ann,Bob|v,Cy,Bob,Ann|w,Bob,Ann,Cy|x,Cy,Ann,Bob", {}),
        ("1st,2nd,3rd,count|Cy,Bob,Ann,1|Ann,Bob,Cy,5", {}),
        ("first,second|Ann,Bob|Bob,|Ann,Cy|Ann,Bob", {"unranked": "last"}),
        ("first,second|Ann,Bob|Bob,Cy|Bob,Cy", {"unranked": "unseen"}),
        ("ballot|Ann > Bob > Cy|Ann = Bob > Cy", {}),
        ("judge,item,rank|u,Cy,3|u,Ann,1|v,Bob,1|u,Bob,2|v,Cy,2", {}),
        ("prompt,model,score|1,Cy,0.1|1,Ann,0.9|2,Bob,0.3|1,Bob,0.8|2,Cy,0.2", {}),
        ("name,run 1,run 2|Bob,5,6|Ann,8,7|Cy,1,2", {}),
        ("model,loss_a,loss_b,loss std|Bob,5,6,0|Ann,1,2,90|Cy,8,7,0", {}),
        ("team,rank 2023,rank 2024|Bob,2,2|Ann,1,1|Cy,3,3", {}),
        ("model,easy,hard,other|Bob,90,,50|Ann,95,30,55|Cy,80,15,40", {}),
        ("name,elo,win share|Bob,1210,0.7|Ann,1200,0.9|Cy,1000,0.2", {}),
    ],
)
def test_layouts(text, options):
    assert ranked(text, **options).items["name"].tolist() == ["Ann", "Bob", "Cy"]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("left,right,winner|a,b,1|b,c,0", {}, "row 0, '1' does not say which"),
        ("left,right,winner|x,y,x|y,z,w", {}, "row 1, 'w' does not say which"),
        ("a,b,winner|b,a,a|a,b,a", {}, "the items or the sides"),
        ("left,right,winner|x,,left|y,z,left", {}, "'right', row 0, '' names no item"),
        ("away,home,result|x,y,1-0|y,z,0-1", {}, "'1-0' does not say which"),
        ("left,right,winner,result|x,y,left,1", {}, "Choose with --winner"),
        ("left,right,winner|x,y,left", {}, "One comparison"),
        ("left,right,winner|x,x,left|x,y,", {}, "No row has a result"),
        ("left,right,winner,q|x,y,left,1|x,y,left,1", {"groups": "q"}, "one group"),
        ("left,right,winner,q|x,y,left,1|x,y,left,", {"groups": "q"}, "names no group"),
        ("left,right,winner,count|x,y,left,1.5", {}, "is no count"),
        ("left,right,winner,count|x,y,left,1e30", {}, "more than 10,000,000"),
        ("left,right,winner,n|x,y,left,maybe", {"neutral": "n"}, "neither yes nor no"),
        ("left,right,winner|x,y,left", {"since": 2020}, "--date"),
        ("left,right,winner,date|x,y,left,01/02/2020", {"since": 2020}, "--date-order"),
        ("left,right,winner,date|x,y,left,2019-05-06", {"since": 2020}, "2019-05-06"),
        ("left,right,winner,date|x,y,left,2019-05-06", {"until": "1/2/2020"}, "2024-06-30"),
        ("left,right,votes|x,y,3", {}, "Say who won"),
        ("home,away,home goals,away goals|x,y,1,2", {"scores": ["away goals", "home goals"]}, "Swap"),
        ("home,away,home goals,away goals|x,y,1,2|x,y,3,off", {}, "'off' is no finite number"),
        ("winner,loser|x,y|y,z", {"advantage": True}, "never loses"),
        ("p,q,r|x,y,z", {}, "do not show what a row is"),
        ("voter,x,y,z|u,5,5,1|v,4,2,2", {}, "--best high or --best low"),
        ("1,2,3|2,3,1|3,1,2", {}, "ranks or items"),
        ("first,second|x,y|y,z", {}, "--unranked last"),
        ("first,second,third|x,y,x|x,y,z", {}, "row 0 has 'x' twice"),
        ("first,second|x,y", {}, "One ballot"),
        ("first,second|x,y|y,x", {"advantage": True}, "is for comparisons"),
        ("name,score|x,1|y,2", {}, "One column"),
        ("name,score,stderr|x,1,0.1|y,2,0.3", {}, "One column"),
        ("name,score,loss|x,1,5|y,7,2", {}, "points the other way"),
        ("name,june,july|x,1,1|y,2,3|z,3,2", {}, "--best high or --best low"),
        ("name,june,july|one,4,1|One,2,5", {}, "'One' is there twice"),
        ("team,p,q,r|p,,3,4|q,1,,2|r,0,1,", {}, "winner, loser and count"),
    ],
)
def test_unclear_tables_are_refused(text, options, words):
    with pytest.raises(genbits.InputError, match=words):
        ranked(text, **options)


@pytest.mark.parametrize(
    ("dates", "options"),
    [
        (["2019-12-31", "2020-01-01", "2020-12-31 23:00", "2021-01-01"], {"since": 2020, "until": 2020}),
        (["31/05/2020", "01/06/2020", "30/06/2020", "01/07/2020"], {"since": "2020-06", "until": "2020-06-30"}),
        ([2018, 2019, 2020, 2021], {"since": 2019, "until": pd.Timestamp("2020-01-01")}),
        ([1.5e9, 1.58e9, 1.6e9, 1.7e9], {"since": 2020, "until": 2020}),
    ],
)
def test_a_range_of_dates_includes_both_ends(dates, options):
    results = pd.DataFrame({"date": dates, "winner": list("abcd"), "loser": list("bcde")})
    assert genbits.rank(results, capacity=False, **options).items["name"].tolist() == list("bcd")


def test_names_come_back_as_typed_and_spellings_are_noted():
    result = ranked("winner,loser|007,7|7,NA|NA,Real Madrid|real  madrid,1.10|Real Madrid,1.10|1.10,1.1")
    assert set(result.items["name"]) == {"007", "7", "NA", "Real Madrid", "1.10", "1.1"}
    assert any("'real  madrid'" in note for note in result.notes)


def test_two_tables_of_one_score_are_matched_by_name():
    first = pd.Series({"ann": 3.0, "bob": 2.0, "cyd": 1.0, "dan": 0.0})
    result = genbits.rank(first, (first[::-1] + 50).rename(str.upper).drop("CYD"))
    assert result.items["name"].tolist() == first.index.tolist()
    assert result.capacity_bits == pytest.approx(np.log2(6)) == result.ceiling_bits
    with pytest.raises(genbits.InputError, match="Name the items alike"):
        genbits.rank(first, first.add_prefix("x"))


def test_low_scores_keep_their_sign_and_three_items_can_agree_by_chance():
    result = ranked("team,rank 1,rank 2|x,1,1|y,2,2|z,3,3")
    assert result.items["score"].tolist() == [1, 2, 3]
    assert result.above.loc["x", "y"] < 0.975
    assert "low numbers are best" in str(result)


def test_categories_and_repeated_row_labels_change_nothing():
    plain = table("left,right,winner,q|x,y,left,1|y,z,tie,2|z,x,right,1|y,x,right,2")
    odd = plain.astype("category").set_axis(list("aabb"))
    pd.testing.assert_frame_equal(*(genbits.rank(one, groups="q").items for one in (plain, odd)))


def test_too_many_items_are_refused():
    with pytest.raises(genbits.InputError, match="5,000 items"):
        genbits.rank(pd.DataFrame({"winner": np.arange(5001), "loser": np.arange(5001) + 1}))
