"""One module for each LMS, behind the `Lms` of interface.py."""

from . import blackboard, brightspace, canvas, moodle

# Canvas's file names, and Moodle's worksheet, can look like another's. So downloads are tried in
# this order, and worksheets in the reverse.
LMSS = [moodle.LMS, blackboard.LMS, brightspace.LMS, canvas.LMS]
