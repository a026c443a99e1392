"""Check the data, find the faces, test whether two groups differ on them, and write the report."""

import salengine as sal

study = sal.open_study("stimuli", fixations="gaze.csv", px_per_degree=24)
print(study.quality())

study.find_areas(["face"])
comparison = study.compare(by="group", areas=["face"], measures=["dwell_share", "latency_ms"])
print(comparison)

study.report("report.docx", comparison=comparison)
study.save("my-study")
