"""Files that could be misread without any error."""

import pytest

from salengine.data.opening import open_dataset
from salengine.errors import UserError

WANTED = [("a.png", "p1", 12.0, 30.0, 200), ("b.png", "p2", 40.0, 50.0, 300)]


@pytest.mark.parametrize(
    "content",
    [
        '"","X","image","subject","x","y","duration"\n"1",1,"a","p1",12,30,200\n"2",2,"b","p2",40,50,300',
        "X,image,subject,fix_x,fix_y,duration\n1,a,p1,12,30,200\n2,b,p2,40,50,300",
        '"image"\t"subject"\t"x"\t"y"\t"duration"\n"1"\t"a"\t"p1"\t12\t30\t200\n"2"\t"b"\t"p2"\t40\t50\t300',
        "user,image,subject,x,y,duration\nadmin,a,p1,12,30,200\nadmin,b,p2,40,50,300",
        "image_id,image,Teilnehmer,x,y,duration\n7,a,p1,12,30,200\n8,b,p2,40,50,300",
        "image,subject,x,y,duration,fixation_duration\na,p1,12,30,3000,200\nb,p2,40,50,3000,300",
        "image,subject,pos_x,pos_y,gaze_x,gaze_y,duration\na,p1,1,1,12,30,200\nb,p2,1,1,40,50,300",
        'image\tsubject\tx\ty\tduration\tnote\na\tp1\t12\t30\t200\t"tired\nb\tp2\t40\t50\t300\t24" screen',
        'image,subject,x,y,duration,note\na,p1,12,30,200,"two\nlines"\nb,p2,40,50,300,',
    ],
)
def test_the_right_columns_and_all_rows_are_read(load, listed, content):
    assert listed(load(content)) == WANTED


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("image,X,Y,x,y\na,1,2,3,4", "both X and x"),
        ("image,x [°],y [°]\na,12.5,3", "--units unless they are pixels"),
        ('"image",x,y,note\na,1,2,"tired\na,3,4,"', "line 2 opens a quote"),
    ],
)
def test_what_is_ambiguous_is_named(load, content, reason):
    with pytest.raises(UserError, match=reason):
        load(content)


def test_a_column_is_chosen_by_its_very_name(load, listed):
    assert listed(load("image,X,Y,x,y\na,1,2,3,4", columns={"x": "x", "y": "y"})) == [("a.png", "", 3.0, 4.0, None)]


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        ("image,subject,participant,x,y\na,p1,Ann,5,6", "'subject' is taken for subject, not 'participant'"),
        ("image,subject,x,y\na,p1,5,6\na,,7,8", "'subject' is empty in 1 row"),
        ("image,event,x,y\na,fixation,5,6\na,saccade,7,8", "1 row left out"),
    ],
)
def test_what_may_be_a_slip_is_remarked_on(load, content, remark):
    assert remark in " ".join(load(content).notes())


def test_a_sorted_table_is_put_back_in_the_order_of_time(load):
    dataset = load(
        "image,subject,x,y,onset_ms,duration\na,p,3,1,600,90\na,p,1,1,0,100\na,p,2,1,300,110", drop_first=True
    )
    assert dataset.fixations["a.png"].x.tolist() == [2, 3]
    twice = load("image,subject,x,y,onset_ms,duration\na,p,1,1,0,90\na,p,2,1,300,90\na,p,3,1,0,90\na,p,4,1,200,90")
    assert twice.fixations["a.png"].x.tolist() == [1, 2, 3, 4]


def test_a_copy_of_the_fixations_counts_once(put, listed, tmp_path):
    put("a.png"), put("b.png")
    put("gaze.csv", "image,subject,x,y,duration\na,p1,12,30,200\nb,p2,40,50,300")
    put("gaze copy.tsv", "image\tsubject\tx\ty\tduration\nb\tp2\t40,0\t50\t300\na\tp1\t12\t30\t200")
    dataset = open_dataset(tmp_path)
    assert (listed(dataset), dataset.dropped) == (WANTED, {"another file or sheet has them too": 2})
    put("later.csv", "image,subject,x,y,duration\na,p1,12,30,200\na,p1,70,80,200\na,p3,12,30,200")
    assert open_dataset(tmp_path).fixation_count == 4


def test_linked_folders_count_once_and_our_overlays_not_at_all(put, tmp_path):
    put("study/own/a.png"), put("study/own/a.overlay.jpg"), put("elsewhere/b.png"), put("c.png")
    for name, target in {
        "more": "elsewhere",
        "again": "elsewhere",
        "alias": "study/own",
        "up": "",
        "self": "study",
    }.items():
        (tmp_path / "study" / name).symlink_to(tmp_path / target)
    found = [
        stimulus.path.relative_to(tmp_path / "study").as_posix()
        for stimulus in open_dataset(tmp_path / "study").stimuli
    ]
    assert found == ["again/b.png", "own/a.png"]
