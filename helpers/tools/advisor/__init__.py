"""The advisor's tools. Each file has a `make(school)` that builds one tool; None means the default school.

A tool returns whole sentences for the model, with the verdict first, and the record behind them for code.
`guarded` turns an exception into "Error: ...".
"""

from helpers.tools.advisor import (
    academic_profile,
    compare_students,
    find_contacts,
    list_universities,
    recommend_universities,
    student_data,
    study_partner,
    university_data,
)

MAKERS = {
    "student_data": student_data.make,
    "academic_profile": academic_profile.make,
    "compare_students": compare_students.make,
    "study_partner": study_partner.make,
    "university_data": university_data.make,
    "list_universities": list_universities.make,
    "recommend_universities": recommend_universities.make,
    "find_contacts": find_contacts.make,
}
