"""One page for each student and notebook."""

from autograder.classroom.gradebook.book import Entry, score_of
from autograder.classroom.grader import Graded
from autograder.files import write_whole

from .pages import render


def write_feedback(graded: Graded, entry: Entry | None, name: str) -> None:
    place, template = graded.submission.place, graded.submission.template
    maximum = {slot.grade_id: slot.points for slot in template.graded}
    rows = [
        {
            "item": item,
            "score": score_of(entry.grades[item.id]),
            "maximum": maximum[item.id],
            "by_hand": entry.grades[item.id].manual_score is not None,
            "comment": entry.comments.get(item.id) or entry.comments.get(f"{item.id}-answer"),
        }
        for item in graded.record.items
        if entry
    ]
    penalty = entry.late_penalty if entry else 0
    earned = sum(score_of(grade) or 0 for grade in entry.grades.values()) if entry else 0
    page = render(
        "feedback.html",
        title=template.title,
        student=f"{name} ({place.student})" if name else place.student,
        record=graded.record,
        rows=rows,
        score=earned - penalty,
        maximum=sum(maximum.values()),
        penalty=penalty,
    )
    write_whole(place.file("feedback", ".html"), page)
