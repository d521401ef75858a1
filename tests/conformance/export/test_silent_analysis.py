"""A unit test for a notification that must not come has to look for it."""

from conformance.export.cpp.gtest import export_gtest
from conformance.triage import known


def test_the_unit_test_of_a_silent_analysis_forbids_each_change():
    [entry] = [each for each in known.load("mlir-22").entries if each.name == "analysis-notifies"]
    test = export_gtest(entry.case, [entry.law], None, 22)
    assert 'EXPECT_FALSE(line.contains("inserted") || line.contains("moved")' in test
