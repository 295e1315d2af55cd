import pytest

from solver import BlackBox, read_start
from solver.problems.space import Variable
from solver.runtime.errors import InputError
from solver.tables.reading import parse_table

WIDE = "case,A,B\np1,10,20\np2,30,5\np3,3,2\n"


def rows(text):
    return [",".join(row) for row in parse_table(text).rows]


# A star marks the rows that must be left out.
@pytest.mark.parametrize(
    "text",
    [
        WIDE + "*Average,14.3,9",
        WIDE + "*,,\n*TOTAL:,43,27\n*Mean,14.33,9.00\n*Median,10,5\n*Std. dev.,14.01,9.64",
        WIDE + "*Geo. mean,9.65,5.85\n*Min,3,2\n*Max,30,20\n*Wins,1,2",
        WIDE + "*Max,30,20",
        WIDE + "*Sum,43,",
        WIDE + "*Average runtime (s),14.3,9\nRun on Monday,,",
        "case,t\n" + "\n".join(f"p{n},{n}\np{n},7\n*p{n} Total,{n + 7}" for n in range(99)),
        WIDE + "*Sum,43,#VALUE!",
        "case,solver,t\np,X,10\np,Y,1\nq,X,30\nq,Y,4\n*Mean,X,20\n*Mean,Y,2.5",
        "case,A,B\n*Mean,20,12.5\np1,10,20\np2,30,5",
        "case,A\ns1,1\ns2,3\n*Subtotal,4\nl1,10\nl2,30\n*Large total,40\n*Grand Total,44",
        "case,solver,t\np,A,10\np,B,1\nq,A,30\nq,B,4\n*Average,A,20\n*Average,B,2.5",
        "case,seed,n,t\np,1,9,2\np,2,9,4\n*p,mean,9,3\nq,1,7,5\nq,2,7,8\n*q,mean,7,6.5",
        "case,A,B\np1,10,timeout\np2,30,5\np3,2,7\n*Average,14,6",
        "case,A\np1,0:01:00\np2,0:02:00\n*Total,0:03:00",
        "case,A\np1,50%\np2,70%\n*Average,60%",
        ",a,b\ng,x,\nh,x,x\ni,,x\n*Count,2,2",
        "no,case,A\n1,p,2\n2,q,6\n*,Average,4",
        # Objects that merely have such names.
        "firm,staff,sites\nShell,90,70\nBP,60,50\nTotal,100,130",
        "name,age,town\nAnn,45,Ulm\nBob,30,Ulm\nMax,45,Ulm",
        "dog,legs,eyes\nRex,4,2\nMax,4,2\nFido,3,2",
        "program,A,B\nsort,10,20\nmean,12,7\nsum,3,4\nfind,30,5\nmax-cut,30,20",
        WIDE + "Mean,70,90",
        "film,year\nAlien,2002\nMean Girls,2004\nUp,2006",
        "name,lower,upper\nrate,0,10\nsize,1,5\nmax depth,1,10",
        "set,fill,acc\n" + "\n".join(f"{s},zero,3\n{s},mean,{s}\n{s},knn,5" for s in range(2, 9)),
        ",a,b\ng,1,0\nh,0,1\nTotal,1,1",
        "from,to,w\na,c,1\nb,c,1\nsum,c,2",
        "name,age,kg\nAnn,20,60\nBob,30,70\nMax,25,80\n*Average,25,70",
    ],
)
def test_only_rows_that_sum_up_others_are_left_out(text):
    assert rows(text.replace("*", "")) == [row for row in text.split("\n") if row[0] != "*"]


@pytest.mark.parametrize("last", ["Average,12,7", "Total,43,30", "Max,30,5"])
def test_a_row_that_may_be_either_is_asked_about(last):
    with pytest.raises(InputError, match=r"line 5: .* may sum up the other rows"):
        parse_table(WIDE + last)


def test_means_of_groups_that_are_out_of_date_are_asked_about():
    with pytest.raises(InputError, match="line 6"):
        parse_table("case,solver,t\np,A,10\np,B,1\nq,A,30\nq,B,9\nAverage,A,25\nAverage,B,7")


def test_a_summary_is_found_in_a_long_table():
    body = "".join(f"p{at},{at}\n" for at in range(1001))
    assert len(rows(f"case,t\n{body}Average,500")) == 1002


def test_a_solution_keeps_a_variable_called_total(tmp_path):
    (tmp_path / "start.csv").write_text("variable,value\nx,3\ny,4\ntotal,7")
    variables = [Variable(name, "integer", 0, 9) for name in ("x", "y", "total")]
    start = read_start(tmp_path / "start.csv", BlackBox(function=sum, variables=variables))
    assert start == {"x": 3, "y": 4, "total": 7}
