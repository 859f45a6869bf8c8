"""One page for each student and notebook."""

from autograder.classroom.gradebook.book import Entered, score_of
from autograder.classroom.gradebook.records import Record
from autograder.classroom.submissions.submitted import Submission
from autograder.files import write_whole

from .pages import render


def write_feedback(submission: Submission, record: Record, entered: Entered, name: str) -> None:
    place, master = submission.place, submission.master
    grades = entered.grades
    rows = [
        {
            "item": score,
            "score": score_of(grades[score.id]),
            "maximum": master.by_id[score.id].points,
            "by_hand": grades[score.id].manual_score is not None,
            "comment": entered.comments.get(score.id) or entered.comments.get(f"{score.id}-answer"),
        }
        for score in record.scores
    ]
    page = render(
        "feedback.html",
        title=master.title,
        student=f"{name} ({place.student})" if name else place.student,
        status=record.status,
        notes=[note for note in record.all_notes if note.kind != "fell"],
        rows=rows,
        score=sum(score_of(grade) or 0 for grade in grades.values()) - entered.late_penalty,
        maximum=sum(slot.points for slot in master.graded),
        penalty=entered.late_penalty,
    )
    write_whole(place.file("feedback", ".html"), page)
