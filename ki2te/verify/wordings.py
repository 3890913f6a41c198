"""Claims are written in everyday words, and papers in technical ones. This joins the two."""

import re
from functools import cache

from pipelines.store.word_index import stems

# Papers name the virus and its disease interchangeably, and claims more loosely still.
COVID_NAMES = re.compile(
    r"\b(?:covid(?:\W?(?:20)?19)?|sars\W?cov\W?2|2019\W?ncov"
    r"|severe acute respiratory syndrome\W(?:related )?coronavirus\W2"
    r"|(?:2019 )?(?:(?:novel|new) )?corona ?virus(?: disease(?: 2019)?)?)\b",
    re.IGNORECASE,
)
# Things that only a letter tells apart, which as a word alone is common or ignored.
LETTERED = re.compile(r"\b(vitamin|type|group|hepatitis|influenza)[ -]([a-z]\d*)\b", re.IGNORECASE)
CONTRACTION = re.compile(r"\w*n['’]t\b|['’]d\b", re.IGNORECASE)
COVID = "covid"
COVID_WEIGHT = 0.5
# A word that the claim implies counts for less than one that it uses.
IMPLIED_WEIGHT = 0.4

# Words that say who reported a claim, or how firmly, and not what it is about.
FRAMING = """
    according analysis appear author claim conclude data evidence expert finding found indicate
    journal just like likely new paper peer people publish recent report research researcher
    reviewed said say scientist show shown study suggest team university unlikely
"""

# Words for what is claimed of a subject. A paper that refutes the claim will often use others.
PREDICATES = """
    ability able affect almost always amount anyone associated average barely become beneficial
    benefit best better big block boost capable cause certain chance change common compared
    completely contain correlated correlation create cure cut dangerous decline decrease degree
    develop difference different dozen dramatically drop easily easy effect effective eight
    eliminate enough entirely equal equally ever every everyone experience extremely fail fall far
    fast faster fewer five four frequently give go good great greater greatest greatly grow half
    happen hardly harm harmful harmless heal help helpful high higher highest highly hundred impact
    important impossible improve incapable increase ineffective infrequent insignificant kill known
    large larger largest last lead least less level link little long longer lot low lower lowest
    main major majority make million minimal minor minority mostly nearly need negligible nine
    nobody nothing number occur offer often percent play poor possible prevent probably produce
    protect proven provide quick quickly raise rapidly rare rarely rate really reduce related
    remain result rise risk role safe seem seven short shorten shorter significant similar six slow
    slower small smaller smallest speed stop strong substantial successful take ten thing third
    thousand three time totally treat twice two typically unable unaffected uncommon unrelated
    unsafe unsuccessful use useful useless usually way weak well widely work worse worsen zero
"""

# Left of the colon, everyday words or phrases; right of it, what a paper would write.
TECHNICAL = """
    covid: sars cov coronavirus ncov
    die, died, dying, death, deadly, kill, fatal, survive: mortality death fatality
    spread, catch, contagious, pass on, transmit: transmission
    contract, catch, caught: infection
    air, airborne, airflow, breathe: aerosol airborne ventilation
    aerosol, droplet: aerosol droplet airborne
    kid, child, children, teen, teenager: children pediatric adolescent
    baby, babies, newborn: infant neonatal newborn
    unborn, womb, fetus: intrauterine vertical fetal placenta
    mother, pregnant: maternal pregnancy pregnant
    old, older, oldest, elderly, senior, young, younger: age older
    men, women, gender: sex male female
    no symptoms, without symptoms, symptomless, symptom free: asymptomatic
    before symptoms: presymptomatic
    symptom: symptomatic
    sick, sicker, ill, illness: illness disease
    serious, seriously, critically: severe
    underlying, preexisting, pre existing, chronic: comorbidity
    blood pressure: hypertension
    blood sugar: glucose diabetes
    clot, clotting: thrombosis coagulation thromboembolism
    blood thinner: anticoagulant heparin
    blood vessel: vascular endothelial
    blood type: abo group
    heart: cardiac myocardial cardiovascular
    lung: pulmonary respiratory
    kidney: renal
    liver: hepatic
    brain, nerve: neurological
    stomach, gut, digestive: gastrointestinal
    skin, rash: cutaneous
    eye: ocular
    nose, nasal, throat: nasal nasopharyngeal throat
    mouth, spit: oral saliva
    smell: olfactory anosmia
    taste: gustatory ageusia
    fever: febrile temperature
    tired, tiredness, exhaustion: fatigue
    shortness of breath: dyspnea
    overweight, obese, obesity, bmi: obesity obese bmi
    cancer, tumor, tumour: cancer tumor
    stool, poop, feces, faeces: fecal stool feces
    sewage, wastewater: sewage wastewater
    shot, jab: vaccine
    drug, medicine, medication, cure, remedy, treat: treatment therapy
    cure, work: efficacy effective
    steroid: corticosteroid dexamethasone
    side effect: adverse
    antibody, antibodies: igg serological seroprevalence
    immunity, immune: immunity immune
    infected again, twice: reinfection
    test: assay
    gene, genetic, genetically, dna: genome genetic gene
    mutate, mutation, strain, variant: mutation variant
    amount of virus, levels of virus: viral load
    indoor, inside: indoor closed
    outdoor, outside: outdoor
    home, family: household
    lockdown, shutdown, stay at home: lockdown intervention
    mask, face covering: mask facemask
    doctor, nurse, medical worker, medical staff, health care: healthcare worker personnel
    nursing home, care home: facility resident
    intensive care, icu: icu intensive
    ventilator: ventilation mechanical
    prison, prisoner, inmate, jail: prison jail incarcerated
    race, racial, ethnic, minorities: race ethnicity black
    poor, poverty, low income, wealthy: socioeconomic income
    mental health: depression anxiety psychological
    weather, summer, winter, warm, heat: temperature humidity
    sun, sunlight, uv: sunlight ultraviolet
    flu: influenza
    monkey: macaque primate
    mouse, mice: mouse mice
    originate, came from, man made: origin
"""


def search_terms(claim: str) -> dict[str, float]:
    """The stems to search for, each with its weight."""
    spellings = concepts(claim)
    terms = {stem: IMPLIED_WEIGHT for others in spellings.values() for stem in sorted(others)}
    terms |= dict.fromkeys(spellings, 1.0)
    return terms | dict.fromkeys(sorted(spellings.get(COVID, ())), COVID_WEIGHT)


def concepts(claim: str) -> dict[str, set[str]]:
    """Each stem that says what a claim is about, with all that a paper might write for it."""
    claim = CONTRACTION.sub("", COVID_NAMES.sub(COVID, claim))
    found = {stem: {stem} for stem in stems(claim) if stem not in stem_set(FRAMING)}
    spaced = f" {' '.join(stems(claim, keep_common=True))} "
    for phrase, technical in _thesaurus():
        if phrase in spaced:
            for stem in found.keys() & phrase.split():
                found[stem].update(technical)
    return found


def lettered_names(text: str) -> set[str]:
    return {f"{kind} {letter[0]}".lower() for kind, letter in LETTERED.findall(text)}


def names_a_thing(stem: str) -> bool:
    return not stem.isdigit() and stem not in stem_set(PREDICATES)


@cache
def stem_set(words: str) -> frozenset[str]:
    return frozenset(stems(words, keep_common=True))


@cache
def _thesaurus() -> list[tuple[str, list[str]]]:
    entries = (line.split(":") for line in TECHNICAL.strip().splitlines())
    return [
        (f" {' '.join(stems(phrase, keep_common=True))} ", stems(technical))
        for everyday, technical in entries
        for phrase in everyday.split(",")
    ]
