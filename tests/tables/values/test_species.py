import pytest

from assaystat.tables.values.species import distinct_species


@pytest.mark.parametrize(
    ("labels", "number"),
    [
        (["Escherichia coli", "E. coli", "E.coli", "eco", "Escherichia coli O157:H7"], 1),
        (["Staphylococcus pseudintermediu", "Staph. pseudintermedius", "S.PSE"], 1),
        (["Salmonella Derby", "Salmonella enterica", "S. Typhimurium", "S. Stanley"], 1),
        (["Porcine", "Bovine"], 0),
        (["Escherichia coli", "Campylobacter coli"], 2),
        (["Enterococcus faecalis", "Enterococcus faecium"], 2),
        (["S. Aureus", "S. Epidermidis"], 2),
        (["coli", "jejuni"], 2),
        (["Staphylococcus intermedius", "Streptococcus intermedius"], 2),
        (["Staphylococcus intermedius", "Streptococcus intermedius", "S. intermedius"], 3),
        (["Enterobacter spp.", "Enterococcus spp.", "Enterococcus sp"], 2),
        (["Streptococcus equi", "Streptococcus equinus"], 2),
        (["Streptococcus group A", "Streptococcus group B"], 2),
    ],
)
def test_number_of_species(labels, number):
    assert len(distinct_species(labels)) == number
