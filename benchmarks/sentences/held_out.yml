# The held-out set of the benchmark `sentences`: 408 descriptions of 25 invented tables and their columns.
#
# WHOEVER CHANGES THE READER OF SENTENCES MUST NOT OPEN OR SEARCH THIS FILE. If you are that person, stop here.
# Its figure says how dq does on wording that it was not written for, and means nothing once the rules fit it.
#
# The set is model-written and model-labelled, and was written without sight of dq's source, tests or docs.
# The benchmark verifies each true or false label with its query. labelled.py describes the format.

tables:
  - name: dim_clinics
    sql: |
      select
        100 + i as clinic_id,
        case when i = 31 then 'VC-31' else 'VC-' || lpad(i::varchar, 4, '0') end as clinic_code,
        ['Oakfield', 'Riverside', 'Hilltop', 'Millbrook', 'Northgate', 'Elm Park', 'Harbour'][1 + i % 7] || ' Vets' as clinic_name,
        case when i in (9, 40) then 'Tex' else ['TX', 'OK', 'NM', 'LA', 'AR'][1 + i % 5] end as state_code,
        (73000 + i * 37)::varchar as zip_code,
        case when i % 23 = 0 then 'exotic' else ['small_animal', 'equine', 'mixed'][1 + i % 3] end as practice_type,
        date '2004-03-01' + (i * 131)::int as opened_on,
        case when i % 8 = 0 then opened_on + (400 + i * 9)::int end as closed_on,
        case when i = 17 then 0 else 2 + i % 7 end as exam_rooms,
        (i % 6 = 0)::int as is_24_hour,
        round(29.1 + i * 0.137, 4) as latitude,
        case when i in (5, 26) then 'Practice.Manager' || i || '@pawline.example' else 'manager' || i || '@pawline.example' end as manager_email,
        round(3.1 + (i % 19) * 0.1, 1) as review_score,
        case when i in (44, 47) then 'Lone Star Partners' end as franchise_group,
        ['Gulf', 'Plains', 'Hill Country', 'Panhandle', 'Delta', 'Metro'][1 + i % 6] as region
      from range(1, 49) r(i)
    description:
      text: Veterinary practices in the group, open or closed. Each clinic appears exactly once.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select clinic_id from dim_clinics where clinic_id is not null group by all having count(*) > 1)
    columns:
      - name: clinic_id
        text: Surrogate key of the practice; no two rows share it.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select clinic_id from dim_clinics where clinic_id is not null group by all having count(*) > 1)
      - name: clinic_code
        text: 'Code printed on invoices: `VC-` followed by four digits.'
        truth: false
        kind: format
        counterexamples: select count(*) from dim_clinics where not regexp_full_match(clinic_code, 'VC-[0-9]{4}')
      - name: clinic_name
        text: Trading name as it appears over the door. Not necessarily unique, since acquired practices keep their old names.
        truth: null
        kind: definition
      - name: state_code
        text: Two-character USPS abbreviation of the state the clinic is in.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_clinics where length(state_code) <> 2
      - name: zip_code
        text: Five-digit ZIP. The +4 extension is stripped in staging.
        truth: true
        kind: format
        counterexamples: select count(*) from dim_clinics where not regexp_full_match(zip_code, '[0-9]{5}')
      - name: practice_type
        text: What the clinic treats. Practices are classed as small_animal, equine or mixed.
        truth: false
        kind: one_of
        counterexamples: select count(*) from dim_clinics where practice_type not in ('small_animal', 'equine', 'mixed')
      - name: opened_on
        text: Day the practice first saw patients. Known for all clinics, including the ones we bought.
        truth: true
        kind: required
        counterexamples: select count(*) from dim_clinics where opened_on is null
      - name: closed_on
        text: Last trading day, which falls after `opened_on`. Empty while the clinic is still open.
        truth: true
        kind: order
        counterexamples: select count(*) from dim_clinics where closed_on <= opened_on
      - name: exam_rooms
        text: Number of consulting rooms. Every clinic has at least one.
        truth: false
        kind: sign
        counterexamples: select count(*) from dim_clinics where exam_rooms < 1
      - name: is_24_hour
        text: 1 if the clinic is staffed overnight, 0 otherwise.
        truth: true
        kind: flag
        counterexamples: select count(*) from dim_clinics where is_24_hour not in (0, 1) or is_24_hour is null
      - name: latitude
        text: WGS84 latitude of the front door, in decimal degrees (-90 to 90).
        truth: true
        kind: range
        counterexamples: select count(*) from dim_clinics where latitude not between -90 and 90
      - name: manager_email
        text: Work address of the practice manager, lowercased so that it joins to the HR feed.
        truth: false
        kind: case
        counterexamples: select count(*) from dim_clinics where manager_email <> lower(manager_email)
      - name: review_score
        text: Average public review, on a scale of one to five stars.
        truth: true
        kind: scale
        counterexamples: select count(*) from dim_clinics where review_score not between 1 and 5
      - name: franchise_group
        text: Placeholder for the franchising project. Not populated yet, so NULL on every row.
        truth: false
        kind: always_null
        counterexamples: select count(*) from dim_clinics where franchise_group is not null
      - name: region
        text: Operating region, such as Gulf or Plains. Regions get redrawn every couple of years.
        truth: null
        kind: definition
  - name: fct_vet_visits
    sql: |
      select
        case when i in (88, 161) then 50000 + i - 1 else 50000 + i end as visit_id,
        case when i % 71 = 0 then 990 else 101 + i % 48 end as clinic_id,
        7000 + (i * 13) % 90 as pet_id,
        ['dog', 'cat', 'dog', 'rabbit', 'horse', 'cat', 'ferret'][1 + pet_id % 7] as species,
        timestamp '2024-02-01 08:00:00' + to_minutes(i * 497) as checked_in_at,
        case when i % 11 = 0 then 'no_show' when i % 7 = 0 then 'referred' when i % 5 = 0 then 'admitted' else 'discharged' end as outcome,
        case when outcome = 'no_show' then null when i in (30, 141) then checked_in_at - interval 35 minute else checked_in_at + to_minutes(20 + i % 50) end as checked_out_at,
        case when outcome <> 'no_show' then round(case species when 'horse' then 420 + i when 'dog' then 6 + i % 35 else 1.2 + (i % 9) * 0.4 end, 1) end as weight_kg,
        case when outcome <> 'no_show' then 1 + i % 9 end as body_condition_score,
        (case when outcome = 'no_show' then 0 else 45 + i % 4 * 10 end)::decimal(10,2) as consult_fee,
        (case when outcome = 'no_show' then 0 else i % 13 * 7.25 end)::decimal(10,2) as medication_fee,
        (consult_fee + medication_fee + case when i % 53 = 0 then 15 else 0 end)::decimal(10,2) as total_fee,
        case when outcome = 'referred' and i not in (49, 182) then ['Austin Animal Cardiology', 'Gulf Equine Hospital', 'Metro Vet Oncology'][1 + i % 3] end as referred_to,
        case when pet_id % 6 = 0 then null else '98511200' || lpad(pet_id::varchar, 7, '0') end as microchip_number,
        case when pet_id % 10 <> 0 then 101 + pet_id % 48 end as home_clinic_id,
        case when i % 67 = 0 then 'U' when pet_id % 3 = 0 then 'Y' else 'N' end as is_insured
      from range(1, 221) r(i)
    description:
      text: Completed and missed appointments, at the grain of one record per visit_id.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select visit_id from fct_vet_visits where visit_id is not null group by all having count(*) > 1)
    columns:
      - name: visit_id
        text: Number given by the practice management system. Always filled in.
        truth: true
        kind: required
        counterexamples: select count(*) from fct_vet_visits where visit_id is null
      - name: clinic_id
        text: Where the animal was seen. Every value has a matching row in `dim_clinics`.
        truth: false
        kind: reference
        counterexamples: select count(*) from fct_vet_visits where clinic_id not in (select clinic_id from dim_clinics)
      - name: pet_id
        text: Unique identifier of the pet that was brought in.
        truth: null
        kind: definition
      - name: species
        text: Kind of animal (dog, cat, rabbit, etc.).
        truth: null
        kind: definition
      - name: checked_in_at
        text: When reception marked the owner as arrived, or the booked time for a missed appointment. Local clinic time.
        truth: null
        kind: definition
      - name: outcome
        text: |-
          How the appointment ended:

          - `discharged`: went home the same day
          - `admitted`: kept in for treatment
          - `referred`: sent on to a specialist
          - `no_show`: the owner did not turn up
        truth: true
        kind: one_of
        counterexamples: select count(*) from fct_vet_visits where outcome not in ('discharged', 'admitted', 'referred', 'no_show')
      - name: checked_out_at
        text: Time the bill was settled at the desk. Cannot precede check-in.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_vet_visits where checked_out_at < checked_in_at
      - name: weight_kg
        text: Weight on the day. Recorded at every visit except no-shows.
        truth: true
        kind: conditional
        counterexamples: select count(*) from fct_vet_visits where outcome <> 'no_show' and weight_kg is null
      - name: body_condition_score
        text: Vet's assessment on the 9-point scale, where 1 is emaciated, 5 is ideal and 9 is obese.
        truth: true
        kind: scale
        counterexamples: select count(*) from fct_vet_visits where body_condition_score not between 1 and 9
      - name: consult_fee
        text: Charge for the vet's time in USD. Zero when waived, but never negative.
        truth: true
        kind: sign
        counterexamples: select count(*) from fct_vet_visits where consult_fee < 0
      - name: medication_fee
        text: Drugs dispensed, at retail price. Anything above $50 needs a second signature at the desk.
        truth: null
        kind: definition
      - name: total_fee
        text: The consult fee plus the medication fee.
        truth: false
        kind: formula
        counterexamples: select count(*) from fct_vet_visits where total_fee <> consult_fee + medication_fee
      - name: referred_to
        text: Name of the specialist. Mandatory whenever the outcome is `referred`.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_vet_visits where outcome = 'referred' and referred_to is null
      - name: microchip_number
        text: 15-digit ISO transponder number, for animals that are chipped.
        truth: true
        kind: format
        counterexamples: select count(*) from fct_vet_visits where not regexp_full_match(microchip_number, '[0-9]{15}')
      - name: home_clinic_id
        text: Practice the pet is registered with. When given, it is a clinic_id found in dim_clinics.
        truth: true
        kind: reference
        counterexamples: select count(*) from fct_vet_visits where home_clinic_id not in (select clinic_id from dim_clinics)
      - name: is_insured
        text: Y/N indicator of pet insurance on file.
        truth: false
        kind: flag
        counterexamples: select count(*) from fct_vet_visits where is_insured not in ('Y', 'N')
  - name: stg_meterhub__readings
    sql: |
      select
        md5('read' || i) as reading_key,
        'E' || (410020 + i % 20) as meter_serial,
        date '2024-05-01' + ((i - 1) // 20)::int as read_date,
        10000 + (i % 20) * 900 + ((i - 1) // 20) * (8 + i % 20) as opening_register,
        case when i = 233 then 12 else opening_register + 8 + i % 20 end as closing_register,
        closing_register - opening_register as consumption_kwh,
        case when i % 59 = 0 then 'D' else ['A', 'A', 'A', 'E', 'A', 'C', 'A'][1 + i % 7] end as read_type,
        case when read_type = 'E' then ['profile', 'prior_week'][1 + i % 2] end as estimation_method,
        case when i % 77 = 0 then 94.0 else round(0.8 + (i % 20) * 0.01, 2) end as power_factor,
        round(221 + (i * 7 % 290) / 10, 1) as avg_voltage,
        case when i in (14, 150) then 99 else -55 - i % 50 end as signal_dbm,
        case when i > 236 then 'Wh' else 'kWh' end as unit_of_measure,
        ['std01', 'eco07', 'evn02', 'std02'][1 + i % 4] as tariff_code,
        case when i % 97 <> 0 then read_date + interval 26 hour + to_minutes(i) end as received_at,
        false as _fivetran_deleted
      from range(1, 241) r(i)
    description:
      text: Daily electricity reads from the head-end system. A meter has no more than one row for a given read date.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select meter_serial, read_date from stg_meterhub__readings group by all having count(*) > 1)
    columns:
      - name: reading_key
        text: MD5 surrogate key (32 hex characters).
        truth: true
        kind: format
        counterexamples: select count(*) from stg_meterhub__readings where not regexp_full_match(reading_key, '[0-9a-f]{32}')
      - name: meter_serial
        text: Serial number that uniquely identifies the physical meter; repeats here once for each day it reported.
        truth: null
        kind: definition
      - name: read_date
        text: Day the consumption belongs to. The feed has nothing earlier than 2024-05-01.
        truth: true
        kind: range
        counterexamples: select count(*) from stg_meterhub__readings where read_date < date '2024-05-01'
      - name: opening_register
        text: Register value at midnight, in kWh. Non-negative.
        truth: true
        kind: sign
        counterexamples: select count(*) from stg_meterhub__readings where opening_register < 0
      - name: closing_register
        text: Register value at the end of the day; always greater than or equal to opening_register.
        truth: false
        kind: order
        counterexamples: select count(*) from stg_meterhub__readings where closing_register < opening_register
      - name: consumption_kwh
        text: '`closing_register - opening_register`, with no correction for rollovers.'
        truth: true
        kind: formula
        counterexamples: select count(*) from stg_meterhub__readings where consumption_kwh <> closing_register - opening_register
      - name: read_type
        text: A = actual, E = estimated, C = supplied by the customer.
        truth: false
        kind: one_of
        counterexamples: select count(*) from stg_meterhub__readings where read_type not in ('A', 'E', 'C')
      - name: estimation_method
        text: How the estimate was made. Only set on estimated reads (read_type E).
        truth: true
        kind: conditional
        counterexamples: select count(*) from stg_meterhub__readings where estimation_method is not null and read_type <> 'E'
      - name: power_factor
        text: Ratio of real to apparent power, so a number from 0 to 1.
        truth: false
        kind: scale
        counterexamples: select count(*) from stg_meterhub__readings where power_factor not between 0 and 1
      - name: avg_voltage
        text: Mean supply voltage over the day. Nominally 230 V.
        truth: null
        kind: definition
      - name: signal_dbm
        text: Modem signal strength in dBm. These values are negative; closer to zero is better.
        truth: false
        kind: sign
        counterexamples: select count(*) from stg_meterhub__readings where signal_dbm >= 0
      - name: unit_of_measure
        text: Always 'kWh'.
        truth: false
        kind: constant
        counterexamples: select count(*) from stg_meterhub__readings where unit_of_measure <> 'kWh'
      - name: tariff_code
        text: Tariff the meter was on, upper-cased in this model.
        truth: false
        kind: case
        counterexamples: select count(*) from stg_meterhub__readings where tariff_code <> upper(tariff_code)
      - name: received_at
        text: Timestamp at which the head-end got the read. The loader stamps every row, so you will not find nulls here.
        truth: false
        kind: required
        counterexamples: select count(*) from stg_meterhub__readings where received_at is null
      - name: _fivetran_deleted
        text: Soft-deleted rows are filtered out upstream, so this is false throughout.
        truth: true
        kind: constant
        counterexamples: select count(*) from stg_meterhub__readings where _fivetran_deleted is distinct from false
  - name: dim_policyholders
    sql: |
      select
        'PH' || (200000 + i) as policyholder_id,
        case when i % 6 = 0 then 'company' else 'individual' end as holder_type,
        case when i = 83 then null when holder_type = 'company' then 'Brightwell ' || i || ' Ltd' else ['Amara', 'Jon', 'Priya', 'Tomas', 'Wen', 'Lucia', 'Owen'][1 + i % 7] || ' ' || ['Okafor', 'Reyes', 'Novak', 'Shah', 'Byrne'][1 + i % 5] end as full_name,
        case when holder_type = 'individual' then date '1950-01-15' + (i * 113)::int end as date_of_birth,
        case when i in (37, 112) then 'holder' || (i - 1) || '@postbox.example' else 'holder' || i || '@postbox.example' end as email,
        case when i % 49 = 0 then '07700 900' || lpad(i::varchar, 3, '0') else '+447700900' || lpad(i::varchar, 3, '0') end as phone,
        ['GB', 'GB', 'IE', 'GB', 'JE'][1 + i % 5] as country_code,
        ['A', 'B', 'C', 'D', 'E', 'B', 'C'][1 + i % 7] as credit_band,
        case when i % 41 = 0 then 12 else i % 10 end as no_claims_years,
        (i * 37) % 1000 as risk_score,
        date '2016-01-04' + (i * 17)::int as first_policy_date,
        case when i % 9 = 0 then null else i % 2 = 0 end as marketing_opt_in,
        null::varchar as national_insurance_no,
        case when i in (20, 101) then 'ls6 2ab' else ['LS6 2AB', 'M14 5RT', 'EH3 9QA', 'CF10 1EP', 'BS8 4UD'][1 + i % 5] end as postcode,
        case when i = 64 then 150 else i % 5 * 5 end as loyalty_discount_pct,
        case when i % 4 = 0 then 5000 + i // 8 end as legacy_customer_no
      from range(1, 151) r(i)
    description:
      text: People and firms that hold, or once held, a home or motor policy with us. Prospects live in the marketing mart.
      truth: null
      kind: definition
    columns:
      - name: policyholder_id
        text: The table's primary key.
        truth: true
        kind: unique
        counterexamples: select count(*) - count(distinct policyholder_id) from dim_policyholders
      - name: holder_type
        text: Either `individual` or `company`. The old `sole_trader` value was merged into `individual` in 2021.
        truth: true
        kind: one_of
        counterexamples: select count(*) from dim_policyholders where holder_type not in ('individual', 'company')
      - name: full_name
        text: Legal name on the schedule. Required.
        truth: false
        kind: required
        counterexamples: select count(*) from dim_policyholders where full_name is null
      - name: date_of_birth
        text: Birth date of the holder. Companies don't have one.
        truth: true
        kind: conditional
        counterexamples: select count(*) from dim_policyholders where holder_type = 'company' and date_of_birth is not null
      - name: email
        text: Portal login. An address can belong to only one policyholder.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select email from dim_policyholders where email is not null group by all having count(*) > 1)
      - name: phone
        text: Contact number normalised to E.164, e.g. +447700900123.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_policyholders where not regexp_full_match(phone, '[+][1-9][0-9]{6,14}')
      - name: country_code
        text: ISO 3166 alpha-2 code of the correspondence address.
        truth: true
        kind: format
        counterexamples: select count(*) from dim_policyholders where not regexp_full_match(country_code, '[A-Z]{2}')
      - name: credit_band
        text: Bureau band, from A (best) through E (worst).
        truth: true
        kind: one_of
        counterexamples: select count(*) from dim_policyholders where credit_band not in ('A', 'B', 'C', 'D', 'E')
      - name: no_claims_years
        text: Years of no-claims bonus earned, capped at 9.
        truth: false
        kind: range
        counterexamples: select count(*) from dim_policyholders where no_claims_years > 9
      - name: risk_score
        text: Output of the underwriting model. Scores over 800 are routed to a human underwriter.
        truth: null
        kind: definition
      - name: first_policy_date
        text: Start of the holder's earliest policy. For people, this is later than the date of birth.
        truth: true
        kind: order
        counterexamples: select count(*) from dim_policyholders where first_policy_date <= date_of_birth
      - name: marketing_opt_in
        text: Whether the holder agreed to marketing. May be null if we never asked.
        truth: null
        kind: definition
      - name: national_insurance_no
        text: 'Blanked for privacy: the column is kept for compatibility but holds no values.'
        truth: true
        kind: always_null
        counterexamples: select count(*) from dim_policyholders where national_insurance_no is not null
      - name: postcode
        text: Postcode in capitals.
        truth: false
        kind: case
        counterexamples: select count(*) from dim_policyholders where postcode <> upper(postcode)
      - name: loyalty_discount_pct
        text: Renewal discount as a percentage (0–100).
        truth: false
        kind: scale
        counterexamples: select count(*) from dim_policyholders where loyalty_discount_pct not between 0 and 100
      - name: legacy_customer_no
        text: Number carried over from the mainframe, where it used to be the primary key. Households were split into people in the migration.
        truth: null
        kind: definition
  - name: fct_insurance_claims
    sql: |
      select
        'CLM/' || (2023 + i % 2) || '/' || lpad(i::varchar, 5, '0') as claim_number,
        'PH' || (200001 + (i * 7) % 120) as policyholder_id,
        ['escape_of_water', 'theft', 'collision', 'storm', 'fire', 'glass', 'subsidence'][1 + i % 7] as peril,
        make_date(2023 + i % 2, 1, 1) + i::int as loss_date,
        loss_date + (case when i in (45, 122, 170) then -3 else i % 20 end)::int as reported_date,
        reported_date - loss_date as days_to_report,
        case when i % 61 = 0 then 'reopened' else ['open', 'settled', 'settled', 'declined', 'withdrawn'][1 + i % 5] end as claim_status,
        case when claim_status = 'settled' or i in (15, 95) then reported_date + 30 end as settled_date,
        (400 + i * 83 % 9000)::decimal(12,2) as claimed_amount,
        (case when i % 43 = 0 then 350 else [100, 250, 500][1 + i % 3] end)::decimal(12,2) as excess_amount,
        (case when i = 71 then claimed_amount + 220 when claim_status = 'settled' then greatest(claimed_amount - excess_amount, 0) else 0 end)::decimal(12,2) as paid_amount,
        (case when claim_status = 'settled' and i % 4 = 0 then -paid_amount / 2 else 0 end)::decimal(12,2) as recovery_amount,
        (i % 5) * 25 as liability_share,
        (i % 29 = 0)::int as fraud_flag,
        case when i in (24, 156) then 'PH100007' when i % 12 = 0 then 'PH' || (200121 + i % 30) end as joint_holder_id,
        case when i in (7, 133) then null else 300 + i % 14 end as handler_id
      from range(1, 181) r(i)
    description:
      text: This model has a single row for each claim, showing its latest state. Earlier states are in the snapshot.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select claim_number from fct_insurance_claims where claim_number is not null group by all having count(*) > 1)
    columns:
      - name: claim_number
        text: Reference quoted to the customer, in the form CLM/YYYY/NNNNN.
        truth: true
        kind: format
        counterexamples: select count(*) from fct_insurance_claims where not regexp_full_match(claim_number, 'CLM/[0-9]{4}/[0-9]{5}')
      - name: policyholder_id
        text: Foreign key to dim_policyholders. One holder can have many claims.
        truth: true
        kind: reference
        counterexamples: select count(*) from fct_insurance_claims where policyholder_id not in (select policyholder_id from dim_policyholders)
      - name: peril
        text: Cause of the loss. Common ones include theft, storm and collision.
        truth: null
        kind: definition
      - name: loss_date
        text: When the incident happened according to the claimant, which can be well before we hear about it.
        truth: null
        kind: definition
      - name: reported_date
        text: First notification of loss. On or after the loss date.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_insurance_claims where reported_date < loss_date
      - name: days_to_report
        text: Number of days from loss_date to reported_date.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_insurance_claims where days_to_report <> reported_date - loss_date
      - name: claim_status
        text: 'Current state. Possible values: ''open'', ''settled'', ''declined'', ''withdrawn''.'
        truth: false
        kind: one_of
        counterexamples: select count(*) from fct_insurance_claims where claim_status not in ('open', 'settled', 'declined', 'withdrawn')
      - name: settled_date
        text: Date of final payment. NULL unless the claim is settled.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_insurance_claims where settled_date is not null and claim_status <> 'settled'
      - name: claimed_amount
        text: What the customer asked for, in GBP. Strictly positive.
        truth: true
        kind: sign
        counterexamples: select count(*) from fct_insurance_claims where claimed_amount <= 0
      - name: excess_amount
        text: 'The excess chosen on the policy: 100, 250 or 500.'
        truth: false
        kind: one_of
        counterexamples: select count(*) from fct_insurance_claims where excess_amount not in (100, 250, 500)
      - name: paid_amount
        text: Paid to date. We never pay out more than the claimed amount.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_insurance_claims where paid_amount > claimed_amount
      - name: recovery_amount
        text: Money recovered from third parties, booked as a credit, so it is zero or negative.
        truth: true
        kind: sign
        counterexamples: select count(*) from fct_insurance_claims where recovery_amount > 0
      - name: liability_share
        text: Our insured's share of the blame, expressed as a fraction of 1 (0.25 means 25%).
        truth: false
        kind: scale
        counterexamples: select count(*) from fct_insurance_claims where liability_share not between 0 and 1
      - name: fraud_flag
        text: Binary marker (0/1) raised by the fraud screen.
        truth: true
        kind: flag
        counterexamples: select count(*) from fct_insurance_claims where fraud_flag not in (0, 1)
      - name: joint_holder_id
        text: Second name on the policy, if there is one. FK -> dim_policyholders.policyholder_id
        truth: false
        kind: reference
        counterexamples: select count(*) from fct_insurance_claims where joint_holder_id not in (select policyholder_id from dim_policyholders)
      - name: handler_id
        text: Claims handler who owns the file. No claim is left without one.
        truth: false
        kind: required
        counterexamples: select count(*) from fct_insurance_claims where handler_id is null
  - name: stg_dockly__trips
    sql: |
      select
        case when i in (120, 121) then 880119 else 880000 + i end as trip_id,
        case when i % 83 = 0 then 'T' || (1000 + i % 60) else 'B' || (1000 + i % 60) end as bike_number,
        1 + i % 35 as start_dock_id,
        case when i % 19 <> 0 then 1 + (i * 3) % 35 end as end_dock_id,
        timestamp '2024-06-01 06:00:00' + to_minutes(i * 41) as started_at,
        started_at + to_seconds(case when i in (33, 204) then 22 else 120 + i * 53 % 3400 end) as ended_at,
        date_diff('second', started_at, ended_at) as duration_seconds,
        round(duration_seconds / 60, 2) as duration_minutes,
        ['member', 'casual', 'member'][1 + i % 3] as rider_type,
        (case when rider_type = 'casual' or i in (60, 189) then 1.5 else 0 end)::decimal(6,2) as unlock_fee,
        case when i % 101 = 0 then null else i % 4 = 0 end as is_electric,
        case when is_electric then 15 + i % 86 end as battery_pct_at_start,
        round(duration_seconds * case when i % 12 = 0 then 0.0042 else 0.0013 end, 2) as distance_km,
        hour(started_at) as start_hour,
        case when i % 64 = 0 then 'iOS' else ['ios', 'android', 'kiosk'][1 + i % 3] end as app_platform
      from range(1, 261) r(i)
    description:
      text: Bike-share journeys, deduplicated so that each trip shows up once.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select trip_id from stg_dockly__trips where trip_id is not null group by all having count(*) > 1)
    columns:
      - name: trip_id
        text: The vendor's identifier for the journey.
        truth: null
        kind: definition
      - name: bike_number
        text: Frame number. Starts with the letter B.
        truth: false
        kind: format
        counterexamples: select count(*) from stg_dockly__trips where bike_number not like 'B%'
      - name: start_dock_id
        text: Dock the bike was taken from; a trip can't exist without it.
        truth: true
        kind: required
        counterexamples: select count(*) from stg_dockly__trips where start_dock_id is null
      - name: end_dock_id
        text: Dock the bike was returned to, if any. Can be the same as the start dock.
        truth: null
        kind: definition
      - name: started_at
        text: Unlock time in UTC. Trips before 6am local count toward the previous service day in the ops dashboards.
        truth: null
        kind: definition
      - name: ended_at
        text: Lock time, always later than the unlock time in `started_at`.
        truth: true
        kind: order
        counterexamples: select count(*) from stg_dockly__trips where ended_at <= started_at
      - name: duration_seconds
        text: Length of the ride. False starts are removed, so the minimum is 60 seconds.
        truth: false
        kind: range
        counterexamples: select count(*) from stg_dockly__trips where duration_seconds < 60
      - name: duration_minutes
        text: duration_seconds divided by 60, rounded to two decimals.
        truth: true
        kind: formula
        counterexamples: select count(*) from stg_dockly__trips where abs(duration_minutes - duration_seconds / 60) > 0.0051
      - name: rider_type
        text: member / casual
        truth: true
        kind: one_of
        counterexamples: select count(*) from stg_dockly__trips where rider_type not in ('member', 'casual')
      - name: unlock_fee
        text: Flat fee to release the bike. For members this is 0.
        truth: false
        kind: conditional
        counterexamples: select count(*) from stg_dockly__trips where rider_type = 'member' and unlock_fee <> 0
      - name: is_electric
        text: True for e-bikes and false for classic bikes, never null.
        truth: false
        kind: flag
        counterexamples: select count(*) from stg_dockly__trips where is_electric is null
      - name: battery_pct_at_start
        text: Charge level at unlock, in percent, 100 being a full battery. Classic bikes have none.
        truth: true
        kind: scale
        counterexamples: select count(*) from stg_dockly__trips where battery_pct_at_start not between 0 and 100 or (not is_electric and battery_pct_at_start is not null)
      - name: distance_km
        text: GPS distance. Usually under 5 km, though some leisure rides go much further.
        truth: null
        kind: definition
      - name: start_hour
        text: Hour of the day in which the trip began, 0-23.
        truth: true
        kind: range
        counterexamples: select count(*) from stg_dockly__trips where start_hour not between 0 and 23 or start_hour <> hour(started_at)
      - name: app_platform
        text: Where the unlock came from. Values are all lower case.
        truth: false
        kind: case
        counterexamples: select count(*) from stg_dockly__trips where app_platform <> lower(app_platform)
  - name: school_enrollment_annual
    sql: |
      select
        lpad((60100 + (i - 1) % 40)::varchar, 7, '0') as school_id,
        case when i = 158 then '2023-2024' else (2020 + (i - 1) // 40) || '-' || (21 + (i - 1) // 40) end as school_year,
        case when i % 40 = 13 then 9 else 1 + i % 4 end as locale_code,
        case when i % 10 = 0 then 'Yes' else 'No' end as charter_status,
        case when charter_status = 'Yes' then 'State Charter Board' end as authorizer_name,
        90 + i * 7 % 300 as male_count,
        85 + i * 11 % 310 as female_count,
        male_count + female_count + case when i > 120 and i % 9 = 0 then 3 else 0 end as total_enrollment,
        case when i in (27, 99) then total_enrollment + 14 else total_enrollment * (2 + i % 6) // 10 end as frl_count,
        case when i in (52, 140) then -1 else round(total_enrollment / (14 + i % 6), 1) end as teacher_fte,
        round(0.86 + (i % 13) * 0.01, 2) as attendance_rate,
        [5, 8, 12, 12][1 + i % 4] as highest_grade,
        null::varchar as title_i_code,
        case when i % 40 = 39 then '32' else '06' end as state_fips,
        case when i % 14 <> 0 then ['D. Alvarez', 'M. Chen', 'R. Whitfield', 'S. Haddad', 'K. Osei'][1 + i % 5] end as principal_name
      from range(1, 161) r(i)
    description:
      text: Fall census counts. Unique on the combination of `school_id` and `school_year`.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select school_id, school_year from school_enrollment_annual group by all having count(*) > 1)
    columns:
      - name: school_id
        text: State-assigned building number. 7 characters, zero-padded on the left.
        truth: true
        kind: format
        counterexamples: select count(*) from school_enrollment_annual where not regexp_full_match(school_id, '[0-9]{7}')
      - name: school_year
        text: Academic year, written as YYYY-YY (for instance 2021-22).
        truth: false
        kind: format
        counterexamples: select count(*) from school_enrollment_annual where not regexp_full_match(school_year, '[0-9]{4}-[0-9]{2}')
      - name: locale_code
        text: |-
          Urbanicity of the school.
          1 = City
          2 = Suburb
          3 = Town
          4 = Rural
        truth: false
        kind: one_of
        counterexamples: select count(*) from school_enrollment_annual where locale_code not in (1, 2, 3, 4)
      - name: charter_status
        text: Is the school a charter? Reported as Yes or No.
        truth: true
        kind: flag
        counterexamples: select count(*) from school_enrollment_annual where charter_status not in ('Yes', 'No')
      - name: authorizer_name
        text: Body that granted the charter. Present for charter schools and blank for all the others.
        truth: true
        kind: conditional
        counterexamples: select count(*) from school_enrollment_annual where (charter_status = 'Yes') <> (authorizer_name is not null)
      - name: male_count
        text: Students reported as male. In the public release, cells under 10 are suppressed; this table is the unsuppressed one.
        truth: null
        kind: definition
      - name: female_count
        text: Students reported as female. There are no missing values in this field.
        truth: true
        kind: required
        counterexamples: select count(*) from school_enrollment_annual where female_count is null
      - name: total_enrollment
        text: Headcount on census day. Equal to the sum of male_count and female_count.
        truth: false
        kind: formula
        counterexamples: select count(*) from school_enrollment_annual where total_enrollment <> male_count + female_count
      - name: frl_count
        text: Students eligible for free or reduced-price lunch; does not exceed total enrollment.
        truth: false
        kind: order
        counterexamples: select count(*) from school_enrollment_annual where frl_count > total_enrollment
      - name: teacher_fte
        text: Full-time-equivalent classroom teachers. A positive number.
        truth: false
        kind: sign
        counterexamples: select count(*) from school_enrollment_annual where teacher_fte <= 0
      - name: attendance_rate
        text: Average daily attendance as a proportion, not a percentage.
        truth: true
        kind: scale
        counterexamples: select count(*) from school_enrollment_annual where attendance_rate not between 0 and 1
      - name: highest_grade
        text: Top grade taught. 12 at most.
        truth: true
        kind: range
        counterexamples: select count(*) from school_enrollment_annual where highest_grade > 12
      - name: title_i_code
        text: DISCONTINUED. Item no longer collected; all records are null.
        truth: true
        kind: always_null
        counterexamples: select count(*) from school_enrollment_annual where title_i_code is not null
      - name: state_fips
        text: FIPS code of the state. The extract covers California only, so this is 06 for every record.
        truth: false
        kind: constant
        counterexamples: select count(*) from school_enrollment_annual where state_fips <> '06'
      - name: principal_name
        text: Principal at the time of the census, where the district supplied it.
        truth: null
        kind: definition
  - name: dim_vessels
    sql: |
      select
        i as vessel_key,
        (9300000 + (case when i = 42 then 41 else i end) * 113)::varchar as imo_number,
        ['NORDIC', 'PACIFIC', 'CORAL', 'BALTIC', 'AMBER'][1 + i % 5] || ' ' || ['STAR', 'TRADER', 'SPIRIT', 'DAWN', 'CREST', 'WAVE', 'BRIDGE'][1 + i % 7] as vessel_name,
        case when i % 28 = 0 then 'PA' else ['PAN', 'LBR', 'MHL', 'SGP', 'MLT'][1 + i % 5] end as flag_state,
        ['feeder', 'panamax', 'post_panamax', 'ulcv', 'feedermax'][1 + i % 5] as vessel_class,
        case when i = 19 then 1987 else 1998 + i % 26 end as year_built,
        900 + i * 310 as capacity_teu,
        capacity_teu // 10 as reefer_plugs,
        capacity_teu * 11 as gross_tonnage,
        case when i = 50 then gross_tonnage + 800 else gross_tonnage * 45 // 100 end as net_tonnage,
        case when i % 3 = 0 then 'owned' when i % 20 = 1 then 'bareboat' else 'time_charter' end as ownership,
        case when ownership <> 'owned' then date '2025-01-31' + (i * 20)::int end as charter_end_date,
        case when i in (11, 38) then 2 else i % 2 end as has_scrubber,
        case when i % 12 <> 0 then ['A', 'B', 'C', 'D', 'E'][1 + i % 5] end as cii_rating,
        '9V' || chr((65 + i % 26)::int) || (1000 + i) as call_sign
      from range(1, 61) r(i)
    description:
      text: The chartered and owned fleet. One row per IMO number.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select imo_number from dim_vessels where imo_number is not null group by all having count(*) > 1)
    columns:
      - name: vessel_key
        text: Warehouse-generated integer, distinct for each row.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select vessel_key from dim_vessels where vessel_key is not null group by all having count(*) > 1)
      - name: imo_number
        text: 'The hull''s IMO number: seven digits, without the "IMO" prefix.'
        truth: true
        kind: format
        counterexamples: select count(*) from dim_vessels where not regexp_full_match(imo_number, '[0-9]{7}')
      - name: vessel_name
        text: Current name, stored in ALL CAPS as on the AIS feed.
        truth: true
        kind: case
        counterexamples: select count(*) from dim_vessels where vessel_name <> upper(vessel_name)
      - name: flag_state
        text: Country of registry as a three-letter ISO code.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_vessels where length(flag_state) <> 3
      - name: vessel_class
        text: Size class, e.g. `feeder`, `panamax`.
        truth: null
        kind: definition
      - name: year_built
        text: Year of delivery from the yard, 1995 or later.
        truth: false
        kind: range
        counterexamples: select count(*) from dim_vessels where year_built < 1995
      - name: capacity_teu
        text: Nominal capacity in twenty-foot equivalent units. Greater than zero.
        truth: true
        kind: sign
        counterexamples: select count(*) from dim_vessels where capacity_teu <= 0
      - name: reefer_plugs
        text: Sockets for refrigerated boxes. A 40-foot reefer takes 1 plug but 2 TEU.
        truth: null
        kind: definition
      - name: gross_tonnage
        text: Internal volume per the tonnage certificate (not a weight). NOT NULL.
        truth: true
        kind: required
        counterexamples: select count(*) from dim_vessels where gross_tonnage is null
      - name: net_tonnage
        text: Volume of the cargo spaces, which is smaller than the gross tonnage.
        truth: false
        kind: order
        counterexamples: select count(*) from dim_vessels where net_tonnage >= gross_tonnage
      - name: ownership
        text: Takes one of two values, owned or time_charter.
        truth: false
        kind: one_of
        counterexamples: select count(*) from dim_vessels where ownership not in ('owned', 'time_charter')
      - name: charter_end_date
        text: Redelivery date under the charter party. Null if we own the ship.
        truth: true
        kind: conditional
        counterexamples: select count(*) from dim_vessels where ownership = 'owned' and charter_end_date is not null
      - name: has_scrubber
        text: Exhaust scrubber fitted (1) or not (0).
        truth: false
        kind: flag
        counterexamples: select count(*) from dim_vessels where has_scrubber not in (0, 1)
      - name: cii_rating
        text: 'Carbon intensity grade: A, B, C, D or E. Ships that have not been graded yet are null.'
        truth: true
        kind: one_of
        counterexamples: select count(*) from dim_vessels where cii_rating not in ('A', 'B', 'C', 'D', 'E')
      - name: call_sign
        text: Radio call sign. Changes when the ship is reflagged, so don't use it as a key.
        truth: null
        kind: definition
  - name: fct_port_calls
    sql: |
      select
        'V' || (2400 + (i - 1) // 5) || 'E' as voyage_number,
        case when i in (64, 149) then 3 else 1 + (i - 1) % 5 end as call_sequence,
        1 + ((i - 1) // 5) % 60 as vessel_key,
        case when i % 66 = 0 then 'NL RTM' else ['NLRTM', 'SGSIN', 'CNSHA', 'DEHAM', 'AEJEA', 'USLAX'][1 + i % 6] end as port_locode,
        timestamp '2024-01-03 04:00:00' + to_hours(i * 31) as eta,
        eta + to_hours(i % 30 - 8) as arrived_at,
        arrived_at + to_hours(9 + i % 28) as departed_at,
        date_diff('hour', arrived_at, departed_at) + case when i % 47 = 0 then 24 else 0 end as berth_hours,
        date_diff('hour', eta, arrived_at) as delay_hours,
        case when i = 108 then -40 else i * 17 % 1400 end as boxes_loaded,
        i * 29 % 1500 as boxes_discharged,
        boxes_loaded + boxes_discharged as total_moves,
        case when i % 57 = 0 then 104.5 else 55 + i % 45 end as utilisation_pct,
        case when port_locode = 'DEHAM' and i > 180 then 'EUR' else 'USD' end as dues_currency,
        case when i % 39 = 0 then null else ['Harbourline', 'Meridian Agencies', 'Seaway & Co'][1 + i % 3] end as port_agent,
        case when (i - 1) // 5 = 22 then 74 else vessel_key end as planned_vessel_key
      from range(1, 201) r(i)
    description:
      text: Each row is one stop on a voyage; voyage_number and call_sequence together identify a row.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select voyage_number, call_sequence from fct_port_calls group by all having count(*) > 1)
    columns:
      - name: voyage_number
        text: Commercial voyage that the call is part of, like V2417E.
        truth: null
        kind: definition
      - name: call_sequence
        text: Position of the port in the rotation, counting from 1.
        truth: true
        kind: range
        counterexamples: select count(*) from fct_port_calls where call_sequence < 1
      - name: vessel_key
        text: Joins to `dim_vessels.vessel_key`.
        truth: true
        kind: reference
        counterexamples: select count(*) from fct_port_calls where vessel_key not in (select vessel_key from dim_vessels)
      - name: port_locode
        text: UN/LOCODE of the port, exactly 5 characters with no space.
        truth: false
        kind: format
        counterexamples: select count(*) from fct_port_calls where length(port_locode) <> 5 or port_locode like '% %'
      - name: eta
        text: Arrival time promised in the published schedule. Ships may arrive before or after it.
        truth: null
        kind: definition
      - name: arrived_at
        text: Actual time alongside. Only completed calls are loaded, hence it is never missing.
        truth: true
        kind: required
        counterexamples: select count(*) from fct_port_calls where arrived_at is null
      - name: departed_at
        text: Last line off. `arrived_at` < `departed_at` on all rows.
        truth: true
        kind: order
        counterexamples: select count(*) from fct_port_calls where departed_at <= arrived_at
      - name: berth_hours
        text: Hours elapsed between arrived_at and departed_at.
        truth: false
        kind: formula
        counterexamples: select count(*) from fct_port_calls where berth_hours <> date_diff('hour', arrived_at, departed_at)
      - name: delay_hours
        text: Actual arrival minus ETA, in hours. Positive when late and negative when early.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_port_calls where delay_hours <> date_diff('hour', eta, arrived_at)
      - name: boxes_loaded
        text: Containers lifted on. Can be zero but not below.
        truth: false
        kind: sign
        counterexamples: select count(*) from fct_port_calls where boxes_loaded < 0
      - name: boxes_discharged
        text: Containers lifted off, not counting restows.
        truth: null
        kind: definition
      - name: total_moves
        text: Boxes loaded and boxes discharged, added together.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_port_calls where total_moves <> boxes_loaded + boxes_discharged
      - name: utilisation_pct
        text: Percent of slots filled on departure; tops out at 100.
        truth: false
        kind: scale
        counterexamples: select count(*) from fct_port_calls where utilisation_pct > 100
      - name: dues_currency
        text: Port dues are converted before loading, so the only value here is USD.
        truth: false
        kind: constant
        counterexamples: select count(*) from fct_port_calls where dues_currency <> 'USD'
      - name: port_agent
        text: Local agent who handled the call. Populated for every call.
        truth: false
        kind: required
        counterexamples: select count(*) from fct_port_calls where port_agent is null
      - name: planned_vessel_key
        text: Ship named in the original schedule. All of these can be looked up in dim_vessels by vessel_key.
        truth: false
        kind: reference
        counterexamples: select count(*) from fct_port_calls where planned_vessel_key not in (select vessel_key from dim_vessels)
  - name: stg_peoplebase__workers
    sql: |
      select
        4000 + i as worker_id,
        case when i in (77, 130) then 'B-' || (7000 + i - 60) else 'B-' || (7000 + i) end as badge_number,
        case when i % 45 = 0 then 'w' || i || '@oldco.example' else 'w' || i || '@fernhill.example' end as work_email,
        case when i = 1 then null when i in (58, 119) then 3977 else 4001 + (i - 2) // 8 end as manager_id,
        ['Full-time', 'Full-time', 'Part-time', 'Contractor', 'Full-time', 'Intern'][1 + i % 6] as employment_type,
        case when employment_type = 'Part-time' then 0.6 when i = 36 then 0.8 else 1.0 end as fte,
        date '2015-02-02' + (i * 23)::int as hire_date,
        case when i = 90 then hire_date - 6 when i % 5 = 0 then hire_date + (200 + i)::int end as termination_date,
        termination_date is null as is_active,
        case when employment_type <> 'Contractor' then 28000 + i * 613 % 70000 end as base_salary,
        case when i = 1 then 9 else 1 + i % 7 end as job_level,
        case when i % 4 <> 0 then 1 + i % 5 end as performance_rating,
        'CC' || (110 + i % 9 * 10) as cost_center,
        ['Engineering', 'Sales', 'Support', 'Finance', 'Engineering', 'People', 'Sales', 'Legal', 'Support', 'Marketing', 'Engineering'][1 + i % 11] as department,
        'peoplebase_eu' as source_relation
      from range(1, 141) r(i)
    description:
      text: Current and former staff from the HR system, one line per worker. Rehires keep their original line.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select worker_id from stg_peoplebase__workers where worker_id is not null group by all having count(*) > 1)
    columns:
      - name: worker_id
        text: Uniquely identifies a worker in this table.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select worker_id from stg_peoplebase__workers where worker_id is not null group by all having count(*) > 1)
      - name: badge_number
        text: Door badge. Badge numbers are never reused or shared between workers.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select badge_number from stg_peoplebase__workers where badge_number is not null group by all having count(*) > 1)
      - name: work_email
        text: Company mailbox; always ends in @fernhill.example.
        truth: false
        kind: format
        counterexamples: select count(*) from stg_peoplebase__workers where work_email not like '%@fernhill.example'
      - name: manager_id
        text: The `worker_id` of this person's line manager, who is always in this table too. Null for the CEO.
        truth: false
        kind: reference
        counterexamples: select count(*) from stg_peoplebase__workers where manager_id not in (select worker_id from stg_peoplebase__workers)
      - name: employment_type
        text: Allowed values are "Full-time", "Part-time", "Contractor" and "Intern".
        truth: true
        kind: one_of
        counterexamples: select count(*) from stg_peoplebase__workers where employment_type not in ('Full-time', 'Part-time', 'Contractor', 'Intern')
      - name: fte
        text: Share of a standard week. Equals 1 when employment_type is Full-time.
        truth: false
        kind: conditional
        counterexamples: select count(*) from stg_peoplebase__workers where employment_type = 'Full-time' and fte <> 1
      - name: hire_date
        text: First day at work. HR can't save a record with this left blank.
        truth: true
        kind: required
        counterexamples: select count(*) from stg_peoplebase__workers where hire_date is null
      - name: termination_date
        text: Last day employed, for leavers. Never earlier than the hire date.
        truth: false
        kind: order
        counterexamples: select count(*) from stg_peoplebase__workers where termination_date < hire_date
      - name: is_active
        text: TRUE when there is no termination date, FALSE once there is one.
        truth: true
        kind: conditional
        counterexamples: select count(*) from stg_peoplebase__workers where is_active <> (termination_date is null)
      - name: base_salary
        text: Annual base pay in local currency. Excludes bonus, which is typically 5 to 15 percent on top.
        truth: null
        kind: definition
      - name: job_level
        text: Career level, between 1 and 7 inclusive.
        truth: false
        kind: range
        counterexamples: select count(*) from stg_peoplebase__workers where job_level not between 1 and 7
      - name: performance_rating
        text: Latest review, out of 5. Until 2019 reviews were scored out of 10; those were rescaled.
        truth: true
        kind: scale
        counterexamples: select count(*) from stg_peoplebase__workers where performance_rating not between 0 and 5
      - name: cost_center
        text: Cost center that carries the salary. In the finance system this is a required, unique key of the cost center list.
        truth: null
        kind: definition
      - name: department
        text: Department name. Engineering, Sales and Support are the biggest.
        truth: null
        kind: definition
      - name: source_relation
        text: Which connector the row came from. We have a single connector, so it's the same on every row.
        truth: true
        kind: constant
        counterexamples: select count(distinct source_relation) - 1 from stg_peoplebase__workers
  - name: dex_swaps
    sql: |
      select
        'arbitrum' as blockchain,
        190000000 + ((i + 1) // 2) * 977 as block_number,
        timestamp '2024-03-14 00:00:00' + to_minutes(((i + 1) // 2) * 50) as block_time,
        case when i in (57, 58) then block_time::date + 1 else block_time::date end as block_date,
        '0x' || sha256('tx' || (i + 1) // 2) as tx_hash,
        i % 2 * 3 + (i + 1) // 2 % 7 as evt_index,
        case when i % 62 = 0 then '0x' || upper(substr(sha256('w' || i % 40), 1, 40)) else '0x' || substr(sha256('w' || i % 40), 1, 40) end as taker,
        ['WETH', 'USDC', 'ARB', 'wstETH', 'GMX', 'USDC.e'][1 + i % 6] as token_sold_symbol,
        case when i = 201 then 24 when token_sold_symbol like 'USDC%' then 6 else 18 end as token_sold_decimals,
        case when i in (9, 177) then 0 else round(0.05 + i * 3.71 % 400, 4) end::double as token_sold_amount,
        case when i % 31 <> 0 then round(1 + i % 6 * 12.5, 2) end::double as price_usd,
        token_sold_amount * price_usd as amount_usd,
        case when i % 80 = 0 then 2500 else [100, 500, 3000, 10000][1 + i % 4] end as fee_tier,
        case when i % 113 <> 0 then '0x' || substr(sha256('p' || i % 12), 1, 40) end as pool_address,
        case when i > 244 then 'agg-7' end as referrer_code
      from range(1, 251) r(i)
    description:
      text: 'Token swaps decoded from pool events. Primary key: (tx_hash, evt_index).'
      truth: true
      kind: grain
      counterexamples: select count(*) from (select tx_hash, evt_index from dex_swaps group by all having count(*) > 1)
    columns:
      - name: blockchain
        text: Chain name, hardcoded to `arbitrum` in this spell.
        truth: true
        kind: constant
        counterexamples: select count(*) from dex_swaps where blockchain <> 'arbitrum'
      - name: block_number
        text: Height of the block, a positive integer.
        truth: true
        kind: sign
        counterexamples: select count(*) from dex_swaps where block_number <= 0
      - name: block_time
        text: UTC time of the block that included the swap
        truth: null
        kind: definition
      - name: block_date
        text: Partition column; the date part of block_time
        truth: false
        kind: formula
        counterexamples: select count(*) from dex_swaps where block_date <> block_time::date
      - name: tx_hash
        text: Transaction hash, 0x-prefixed and 66 characters long. Multi-hop trades share a hash.
        truth: true
        kind: format
        counterexamples: select count(*) from dex_swaps where length(tx_hash) <> 66 or tx_hash not like '0x%'
      - name: evt_index
        text: Zero-based index of the log within the transaction
        truth: true
        kind: range
        counterexamples: select count(*) from dex_swaps where evt_index < 0
      - name: taker
        text: Wallet that made the trade, as lowercase hex (not checksummed)
        truth: false
        kind: case
        counterexamples: select count(*) from dex_swaps where taker <> lower(taker)
      - name: token_sold_symbol
        text: Ticker of the token sold, as its contract reports it (WETH, USDC, ...)
        truth: null
        kind: definition
      - name: token_sold_decimals
        text: Decimals of the sold token; ranges from 0 to 18
        truth: false
        kind: range
        counterexamples: select count(*) from dex_swaps where token_sold_decimals not between 0 and 18
      - name: token_sold_amount
        text: Amount sold in display units. Always > 0
        truth: false
        kind: sign
        counterexamples: select count(*) from dex_swaps where token_sold_amount <= 0
      - name: price_usd
        text: USD price of the sold token at the minute of the trade. Missing when the price feed has a gap
        truth: null
        kind: definition
      - name: amount_usd
        text: token_sold_amount * price_usd
        truth: true
        kind: formula
        counterexamples: select count(*) from dex_swaps where abs(amount_usd - token_sold_amount * price_usd) > 0.0001
      - name: fee_tier
        text: Pool fee in hundredths of a basis point, one of [100, 500, 3000, 10000]
        truth: false
        kind: one_of
        counterexamples: select count(*) from dex_swaps where fee_tier not in (100, 500, 3000, 10000)
      - name: pool_address
        text: Contract that emitted the event (non-nullable)
        truth: false
        kind: required
        counterexamples: select count(*) from dex_swaps where pool_address is null
      - name: referrer_code
        text: Unused on this chain and left empty; exists only so the union with other chains lines up
        truth: false
        kind: always_null
        counterexamples: select count(*) from dex_swaps where referrer_code is not null
  - name: fct_hotel_stays
    sql: |
      select
        upper(substr(md5('c' || (case when i = 155 then 12 else i end)), 1, 8)) as confirmation_code,
        9000 + i * 7 % 110 as guest_id,
        date '2024-01-05' + i::int as booked_on,
        booked_on + (i % 45)::int as check_in_date,
        check_in_date + (case when i % 63 = 0 then 0 else 1 + i % 6 end)::int as check_out_date,
        check_out_date - check_in_date as nights,
        (89 + i % 14 * 15)::decimal(8,2) as nightly_rate,
        (nights * nightly_rate - case when i % 37 = 0 then 25 else 0 end)::decimal(10,2) as room_revenue,
        case when i = 99 then 6 else 1 + i % 4 end as adults,
        ['RO', 'BB', 'BB', 'HB', 'FB'][1 + i % 5] as board_basis,
        i % 9 = 0 as is_cancelled,
        case when is_cancelled and i <> 117 then booked_on + interval 15 hour end as cancelled_at,
        case when i % 52 = 0 then 'wholesaler' else ['direct', 'ota', 'gds', 'walk_in'][1 + i % 4] end as channel,
        case when channel = 'ota' then 0.18 when channel = 'gds' then 0.1 else 0 end as commission_rate,
        case when i in (40, 160) then 99 when i % 3 = 1 then i % 11 end as survey_nps,
        (100 * (1 + i % 6) + i % 23)::varchar as room_number
      from range(1, 191) r(i)
    description:
      text: Reservations across our 12 properties, with the revenue they brought. Rebuilt nightly at about 03:00.
      truth: null
      kind: definition
    columns:
      - name: confirmation_code
        text: Code sent to the guest. It's different for every reservation.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select confirmation_code from fct_hotel_stays where confirmation_code is not null group by all having count(*) > 1)
      - name: guest_id
        text: The guest's unique ID in the loyalty platform.
        truth: null
        kind: definition
      - name: booked_on
        text: 'Date the reservation was made: the day of check-in at the latest.'
        truth: true
        kind: order
        counterexamples: select count(*) from fct_hotel_stays where booked_on > check_in_date
      - name: check_in_date
        text: Scheduled arrival. Present on all reservations, cancelled ones too.
        truth: true
        kind: required
        counterexamples: select count(*) from fct_hotel_stays where check_in_date is null
      - name: check_out_date
        text: Scheduled departure, at least one day after check_in_date.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_hotel_stays where check_out_date <= check_in_date
      - name: nights
        text: Length of stay, i.e. the check-out date less the check-in date.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_hotel_stays where nights <> check_out_date - check_in_date
      - name: nightly_rate
        text: Average rate per night before tax. Rack rates start from 129, but negotiated rates can be lower.
        truth: null
        kind: definition
      - name: room_revenue
        text: Calculated as nights times the nightly rate.
        truth: false
        kind: formula
        counterexamples: select count(*) from fct_hotel_stays where room_revenue <> nights * nightly_rate
      - name: adults
        text: Adults in the room (min 1, max 4).
        truth: false
        kind: range
        counterexamples: select count(*) from fct_hotel_stays where adults not between 1 and 4
      - name: board_basis
        text: |-
          | Code | Meaning |
          |------|---------|
          | RO | Room only |
          | BB | Bed and breakfast |
          | HB | Half board |
          | FB | Full board |
          | AI | All inclusive |
        truth: true
        kind: one_of
        counterexamples: select count(*) from fct_hotel_stays where board_basis not in ('RO', 'BB', 'HB', 'FB', 'AI')
      - name: is_cancelled
        text: Boolean. True if the booking was called off, false if not.
        truth: true
        kind: flag
        counterexamples: select count(*) from fct_hotel_stays where is_cancelled is null
      - name: cancelled_at
        text: If `is_cancelled` is true, this holds the time of cancellation and can't be null.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_hotel_stays where is_cancelled and cancelled_at is null
      - name: channel
        text: 'Bookings reach us through four channels only: direct, ota, gds and walk_in.'
        truth: false
        kind: one_of
        counterexamples: select count(*) from fct_hotel_stays where channel not in ('direct', 'ota', 'gds', 'walk_in')
      - name: commission_rate
        text: Share of revenue owed to the channel, as a decimal between 0 and 1. An 18% commission is stored as 0.18.
        truth: true
        kind: scale
        counterexamples: select count(*) from fct_hotel_stays where commission_rate not between 0 and 1
      - name: survey_nps
        text: Answer to "how likely are you to recommend us?", 0 to 10. Null without a response.
        truth: false
        kind: scale
        counterexamples: select count(*) from fct_hotel_stays where survey_nps not between 0 and 10
      - name: room_number
        text: Room assigned at the front desk. The first digit is usually the floor.
        truth: null
        kind: definition
  - name: lab_results
    sql: |
      select
        600000 + i as result_id,
        'A24' || lpad(((i + 1) // 2)::varchar, 6, '0') as accession_number,
        case when i in (71, 72) then '48213' else lpad((48000 + (i + 1) // 2 % 70)::varchar, 8, '0') end as patient_mrn,
        ['2345-7', '718-7', '2160-0', '4548-4', '2951-2'][1 + i % 5] as loinc_code,
        timestamp '2024-04-02 07:10:00' + to_minutes(((i + 1) // 2) * 173) as collected_at,
        collected_at + to_minutes(case when i % 73 = 0 then -300 else 45 + i % 200 end) as resulted_at,
        [70, 12, 0.6, 4, 135][1 + i % 5]::double as reference_low,
        [99, 17, 1.3, 5.6, 145][1 + i % 5]::double as reference_high,
        round(reference_low + (reference_high - reference_low) * (i % 17 - 2) / 12, 2) as result_value,
        case when i = 118 then 'HH' when result_value > reference_high then 'H' when result_value < reference_low then 'L' else 'N' end as abnormal_flag,
        case when i % 89 <> 0 then ['mg/dL', 'g/dL', 'mg/dL', '%', 'mmol/L'][1 + i % 5] end as result_unit,
        case when i % 76 = 0 then 'UNKNOWN' else (1480000000 + i % 15 * 7919)::varchar end as ordering_npi,
        case when i % 54 = 0 then 9 else i // 2 % 2 end as fasting_ind,
        'final' as result_status,
        case when patient_mrn = '00048033' then 96 else 18 + patient_mrn::int % 70 end as patient_age
      from range(1, 231) r(i)
    description:
      text: Final results from the laboratory information system. There is one row per specimen per test.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select accession_number, loinc_code from lab_results group by all having count(*) > 1)
    columns:
      - name: result_id
        text: Row identifier. Unique and not null.
        truth: true
        kind: unique
        counterexamples: select count(*) - count(distinct result_id) from lab_results
      - name: accession_number
        text: Identifies the specimen. Several tests are normally run on one tube.
        truth: null
        kind: definition
      - name: patient_mrn
        text: Medical record number. Eight digits, with leading zeros preserved.
        truth: false
        kind: format
        counterexamples: select count(*) from lab_results where not regexp_full_match(patient_mrn, '[0-9]{8}')
      - name: loinc_code
        text: 'LOINC code for the test: digits, a hyphen, then a single check digit.'
        truth: true
        kind: format
        counterexamples: select count(*) from lab_results where not regexp_full_match(loinc_code, '[0-9]+-[0-9]')
      - name: collected_at
        text: When the sample was drawn. This comes before `resulted_at`.
        truth: false
        kind: order
        counterexamples: select count(*) from lab_results where collected_at >= resulted_at
      - name: resulted_at
        text: When the result was released to the chart. The lab aims for under 2 hours from collection.
        truth: null
        kind: definition
      - name: reference_low
        text: Lower limit of normal; less than reference_high.
        truth: true
        kind: order
        counterexamples: select count(*) from lab_results where reference_low >= reference_high
      - name: reference_high
        text: Upper limit of normal for the test. Results can and do exceed it.
        truth: null
        kind: definition
      - name: result_value
        text: Numeric result. None of the tests in this table can give a negative value.
        truth: true
        kind: sign
        counterexamples: select count(*) from lab_results where result_value < 0
      - name: abnormal_flag
        text: H (high), L (low) or N (normal).
        truth: false
        kind: one_of
        counterexamples: select count(*) from lab_results where abnormal_flag not in ('H', 'L', 'N')
      - name: result_unit
        text: UCUM unit. Each result carries a unit.
        truth: false
        kind: required
        counterexamples: select count(*) from lab_results where result_unit is null
      - name: ordering_npi
        text: The 10-digit National Provider Identifier of the ordering clinician.
        truth: false
        kind: format
        counterexamples: select count(*) from lab_results where not regexp_full_match(ordering_npi, '[0-9]{10}')
      - name: fasting_ind
        text: Indicator that takes the value 1 for a fasting sample and 0 in all other cases.
        truth: false
        kind: flag
        counterexamples: select count(*) from lab_results where fasting_ind not in (0, 1)
      - name: result_status
        text: Preliminary and corrected results are excluded, which leaves `final` as the sole value.
        truth: true
        kind: constant
        counterexamples: select count(*) from lab_results where result_status <> 'final'
      - name: patient_age
        text: Age in years at collection. Top-coded at 90 for de-identification.
        truth: false
        kind: range
        counterexamples: select count(*) from lab_results where patient_age > 90
  - name: dim_podcast_shows
    sql: |
      select
        regexp_replace(md5('show' || i), '^(.{12}).(...).', '\14\2a')::uuid::varchar as show_id,
        ['night', 'daily', 'deep', 'tiny', 'lost'][1 + i % 5] || '-' || ['signal', 'kitchen', 'ledger', 'orbit', 'garden', 'verdict', 'mile'][1 + i % 7] || '-' || (case when i = 66 then 31 else i end) as slug,
        case when i % 33 = 0 then ' ' else '' end || ['Night', 'Daily', 'Deep', 'Tiny', 'Lost'][1 + i % 5] || ' ' || ['Signal', 'Kitchen', 'Ledger', 'Orbit', 'Garden', 'Verdict', 'Mile'][1 + i % 7] as title,
        ['en', 'es', 'de', 'en', 'pt', 'fr'][1 + i % 6] as language,
        ['Comedy', 'News', 'True Crime', 'Science', 'Sports', 'History', 'Kids'][1 + i % 7] as category,
        case when i % 24 = 0 then 'http' else 'https' end || '://feeds.castwell.example/' || i || '.xml' as feed_url,
        ['no', 'no', 'yes'][1 + i % 3] as is_explicit,
        case when i % 17 = 0 then 0 else 3 + i * 11 % 240 end as episode_count,
        case when episode_count > 0 then date '2018-03-01' + (i * 25)::int end as first_published_on,
        first_published_on + (case when i = 23 then -90 else episode_count * 2 end)::int as last_published_on,
        case when i % 17 = 0 then 0 else round(2.5 + i % 26 * 0.1, 1) end as avg_rating,
        ['free', 'creator', 'network'][1 + i % 3] as plan_tier,
        case when plan_tier = 'free' then 0.5 when i = 46 then 0.95 else 0.7 end as revenue_share,
        case when i % 4 <> 0 then 1500000000 + i * 4441 end as itunes_id,
        case when i % 6 = 0 then 'Moving to seasons next year' end as owner_notes
      from range(1, 71) r(i)
    description:
      text: Catalogue of the shows that we host (1 row = 1 show).
      truth: true
      kind: grain
      counterexamples: select count(*) from (select show_id from dim_podcast_shows where show_id is not null group by all having count(*) > 1)
    columns:
      - name: show_id
        text: UUID assigned when the show is created.
        truth: true
        kind: format
        counterexamples: select count(*) from dim_podcast_shows where not regexp_full_match(show_id, '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}')
      - name: slug
        text: URL fragment of the show page. Must be unique across the catalogue.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select slug from dim_podcast_shows where slug is not null group by all having count(*) > 1)
      - name: title
        text: Display title, trimmed of leading and trailing whitespace.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_podcast_shows where title <> trim(title)
      - name: language
        text: Spoken language as a lower-case ISO 639-1 code.
        truth: true
        kind: case
        counterexamples: select count(*) from dim_podcast_shows where not regexp_full_match(language, '[a-z]{2}')
      - name: category
        text: Top-level directory category, for example Comedy, News or True Crime.
        truth: null
        kind: definition
      - name: feed_url
        text: Address of the RSS feed. Begins with `https://`.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_podcast_shows where feed_url not like 'https://%'
      - name: is_explicit
        text: '"yes" or "no", as in the feed''s explicit tag. Note that this is a string and not a boolean.'
        truth: true
        kind: flag
        counterexamples: select count(*) from dim_podcast_shows where is_explicit not in ('yes', 'no')
      - name: episode_count
        text: Published episodes. 0 or more; a show that only has a trailer counts as 0.
        truth: true
        kind: sign
        counterexamples: select count(*) from dim_podcast_shows where episode_count < 0
      - name: first_published_on
        text: Release date of episode one. Set for every show whose episode_count is above zero.
        truth: true
        kind: conditional
        counterexamples: select count(*) from dim_podcast_shows where episode_count > 0 and first_published_on is null
      - name: last_published_on
        text: Release date of the newest episode; same as or later than first_published_on.
        truth: false
        kind: order
        counterexamples: select count(*) from dim_podcast_shows where last_published_on < first_published_on
      - name: avg_rating
        text: Mean listener rating (1-5).
        truth: false
        kind: scale
        counterexamples: select count(*) from dim_podcast_shows where avg_rating not between 1 and 5
      - name: plan_tier
        text: Hosting plan. Can be free, creator, or network. There is no enterprise tier.
        truth: true
        kind: one_of
        counterexamples: select count(*) from dim_podcast_shows where plan_tier not in ('free', 'creator', 'network')
      - name: revenue_share
        text: Creator's cut of ad revenue. Contracts keep it within 0.5 and 0.8.
        truth: false
        kind: range
        counterexamples: select count(*) from dim_podcast_shows where revenue_share not between 0.5 and 0.8
      - name: itunes_id
        text: Apple's ID for the show. Not every show has one, but where present it is unique.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select itunes_id from dim_podcast_shows where itunes_id is not null group by all having count(*) > 1)
      - name: owner_notes
        text: Free text from the account manager. Mostly empty.
        truth: null
        kind: definition
  - name: fct_episode_listens
    sql: |
      select
        'ls_' || (case when i % 93 = 0 then i - 1 else i end + 70000) as listen_id,
        regexp_replace(md5('show' || (case when i in (19, 240) then 300 else 1 + i % 16 end)), '^(.{12}).(...).', '\14\2a')::uuid::varchar as show_id,
        case when i % 3 <> 0 then 'u' || (500 + i % 85) end as user_id,
        i % 3 <> 0 as is_logged_in,
        900 + i % 16 * 210 as episode_seconds,
        case when i % 69 = 0 then episode_seconds + 140 else episode_seconds * (i % 21) // 20 end as listened_seconds,
        round(listened_seconds / episode_seconds, 4) as completion_ratio,
        case when i in (44, 128) then true else completion_ratio >= 0.9 end as is_complete,
        [1.0, 1.0, 1.25, 1.5, 2.0, 0.5, 3.0][1 + i % 7] as playback_speed,
        case when i % 58 = 0 then 'watch' else ['phone', 'desktop', 'speaker', 'car', 'phone'][1 + i % 5] end as device_class,
        null::varchar as ip_address,
        case when i % 91 = 0 then 'us' else ['US', 'GB', 'DE', 'BR', 'CA', 'MX'][1 + i % 6] end as geo_country,
        strftime(date '2024-08-01' + (i // 6)::int, '%Y%m%d')::int as date_key,
        [2, 3, 2, 0, 3, 5, 2, 3][1 + i % 8] as ads_served,
        case when i % 87 <> 0 then '4.' || i % 9 || '.' || i % 3 end as player_version,
        case when i % 8 = 0 then regexp_replace(md5('show' || (20 + i % 45)), '^(.{12}).(...).', '\14\2a')::uuid::varchar end as promoted_show_id
      from range(1, 281) r(i)
    description:
      text: Playback sessions from our own player. A listener who pauses for more than 30 minutes starts a new session.
      truth: null
      kind: definition
    columns:
      - name: listen_id
        text: PK of this model.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select listen_id from fct_episode_listens where listen_id is not null group by all having count(*) > 1)
      - name: show_id
        text: References dim_podcast_shows (show_id).
        truth: false
        kind: reference
        counterexamples: select count(*) from fct_episode_listens where show_id not in (select show_id from dim_podcast_shows)
      - name: user_id
        text: Account of the listener. Null for anonymous sessions, that is, when `is_logged_in` is false.
        truth: true
        kind: conditional
        counterexamples: select count(*) from fct_episode_listens where not is_logged_in and user_id is not null
      - name: is_logged_in
        text: Whether the listener was signed in when playback began.
        truth: null
        kind: definition
      - name: episode_seconds
        text: Running time of the episode; cannot be 0 or negative.
        truth: true
        kind: sign
        counterexamples: select count(*) from fct_episode_listens where episode_seconds <= 0
      - name: listened_seconds
        text: Seconds of audio heard. Replays aren't counted, so this is at most episode_seconds.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_episode_listens where listened_seconds > episode_seconds
      - name: completion_ratio
        text: Listened seconds over episode seconds, to 4 decimal places.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_episode_listens where abs(completion_ratio - listened_seconds / episode_seconds) > 0.000051
      - name: is_complete
        text: True only if completion_ratio is 0.9 or higher.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_episode_listens where is_complete and completion_ratio < 0.9
      - name: playback_speed
        text: Speed multiplier. Defaults to 1; the player allows anything from 0.5x up to 3x.
        truth: true
        kind: range
        counterexamples: select count(*) from fct_episode_listens where playback_speed not between 0.5 and 3
      - name: device_class
        text: 'Enum: phone | desktop | speaker | car'
        truth: false
        kind: one_of
        counterexamples: select count(*) from fct_episode_listens where device_class not in ('phone', 'desktop', 'speaker', 'car')
      - name: ip_address
        text: Always null since the 2023 privacy review, when history was wiped as well. Use geo_country instead.
        truth: true
        kind: always_null
        counterexamples: select count(*) from fct_episode_listens where ip_address is not null
      - name: geo_country
        text: Uppercase country code derived from the IP at collection time.
        truth: false
        kind: case
        counterexamples: select count(*) from fct_episode_listens where geo_country <> upper(geo_country)
      - name: date_key
        text: Day of the session as an integer in YYYYMMDD form.
        truth: true
        kind: format
        counterexamples: select count(*) from fct_episode_listens where try_strptime(date_key::varchar, '%Y%m%d') is null
      - name: ads_served
        text: Ads inserted into the session. Most shows have 2 or 3 slots.
        truth: null
        kind: definition
      - name: player_version
        text: Version of the player. Sent with every session and therefore never NULL.
        truth: false
        kind: required
        counterexamples: select count(*) from fct_episode_listens where player_version is null
      - name: promoted_show_id
        text: Show advertised in the cross-promo slot. Optional; points at a show_id in `dim_podcast_shows`.
        truth: true
        kind: reference
        counterexamples: select count(*) from fct_episode_listens where promoted_show_id not in (select show_id from dim_podcast_shows)
  - name: stg_lendr__loans
    sql: |
      select
        'LN' || lpad(i::varchar, 8, '0') as loan_id,
        30000 + case when i = 104 then 103 else i end * 3 as application_id,
        (case when i = 61 then 45000 else 1000 + i * 700 % 39000 end)::decimal(12,2) as principal,
        (principal * 0.03)::decimal(12,2) as origination_fee,
        (principal - case when i % 55 = 0 then 0 else origination_fee end)::decimal(12,2) as net_disbursed,
        round(6.5 + i % 40 * 0.55, 2) as apr,
        case when i % 42 = 0 then 48 else [36, 60][1 + i % 2] end as term_months,
        620 + i * 7 % 231 as fico_at_origination,
        date '2022-01-10' + (i * 4)::int as funded_date,
        (funded_date + to_months(term_months))::date as maturity_date,
        case when i % 13 = 0 then 'charged_off' when i % 7 = 0 then 'late' when i % 5 = 0 then 'paid_off' else 'current' end as loan_status,
        (case when i = 85 then 212.4 when loan_status = 'paid_off' then 0 else principal * 0.6 end)::decimal(12,2) as outstanding_balance,
        case when loan_status = 'late' then 5 + i % 80 when loan_status = 'charged_off' then 120 + i % 30 when i % 48 = 0 then -4 else 0 end as days_past_due,
        case when i % 56 = 0 then (100 + i)::varchar else lpad((i * 577 % 10000)::varchar, 4, '0') end as ssn_last4,
        ['T', 'F', 'T'][1 + i % 3] as autopay_enabled
      from range(1, 171) r(i)
    description:
      text: Funded personal loans. An application leads to one loan at most, so application_id does not repeat.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select application_id from stg_lendr__loans where application_id is not null group by all having count(*) > 1)
    columns:
      - name: loan_id
        text: Servicing system key. Ten characters, the first two being "LN".
        truth: true
        kind: format
        counterexamples: select count(*) from stg_lendr__loans where length(loan_id) <> 10 or loan_id not like 'LN%'
      - name: application_id
        text: The application that was approved. Every loan has one.
        truth: true
        kind: required
        counterexamples: select count(*) from stg_lendr__loans where application_id is null
      - name: principal
        text: Amount lent. We lend from $1,000 to $40,000.
        truth: false
        kind: range
        counterexamples: select count(*) from stg_lendr__loans where principal not between 1000 and 40000
      - name: origination_fee
        text: 3% of the principal.
        truth: true
        kind: formula
        counterexamples: select count(*) from stg_lendr__loans where abs(origination_fee - principal * 0.03) > 0.005
      - name: net_disbursed
        text: 'Cash sent to the borrower: principal net of the origination fee.'
        truth: false
        kind: formula
        counterexamples: select count(*) from stg_lendr__loans where net_disbursed <> principal - origination_fee
      - name: apr
        text: 'Annual percentage rate, in percentage points: 12.5 is 12.5%.'
        truth: true
        kind: scale
        counterexamples: select count(*) from stg_lendr__loans where apr not between 1 and 100
      - name: term_months
        text: Number of monthly payments. Values are either 36 or 60.
        truth: false
        kind: one_of
        counterexamples: select count(*) from stg_lendr__loans where term_months not in (36, 60)
      - name: fico_at_origination
        text: Borrower's FICO score (300–850) when the loan was made. Applicants below 660 needed a co-signer.
        truth: true
        kind: range
        counterexamples: select count(*) from stg_lendr__loans where fico_at_origination not between 300 and 850
      - name: funded_date
        text: Day the money left our account. Before March 2022 this was keyed in by hand.
        truth: null
        kind: definition
      - name: maturity_date
        text: Due date of the final instalment. Follows the funded date.
        truth: true
        kind: order
        counterexamples: select count(*) from stg_lendr__loans where maturity_date <= funded_date
      - name: loan_status
        text: Where the loan stands today. Collections mainly looks at `late` and `charged_off`.
        truth: null
        kind: definition
      - name: outstanding_balance
        text: Principal still owed. Paid-off loans have a balance of zero.
        truth: false
        kind: conditional
        counterexamples: select count(*) from stg_lendr__loans where loan_status = 'paid_off' and outstanding_balance <> 0
      - name: days_past_due
        text: Days since the oldest unpaid instalment fell due. Floored at zero.
        truth: false
        kind: sign
        counterexamples: select count(*) from stg_lendr__loans where days_past_due < 0
      - name: ssn_last4
        text: Last four digits of the borrower's SSN, always 4 characters.
        truth: false
        kind: format
        counterexamples: select count(*) from stg_lendr__loans where length(ssn_last4) <> 4
      - name: autopay_enabled
        text: Source system boolean, delivered as the letters T and F.
        truth: true
        kind: flag
        counterexamples: select count(*) from stg_lendr__loans where autopay_enabled not in ('T', 'F')
  - name: harvest_lots
    sql: |
      select
        (2021 + i % 4) || '-' || lpad(i::varchar, 3, '0') as lot_code,
        case when i in (28, 91) then 2020 + i % 4 else 2021 + i % 4 end as vintage,
        make_date(2021 + i % 4, 8, 28) + (i % 52)::int as picked_on,
        ['Pinot Noir', 'Chardonnay', 'Syrah', 'Riesling', 'Gamay', 'Viognier'][1 + i % 6] as variety,
        case when i = 75 then 'rose' when variety in ('Pinot Noir', 'Syrah', 'Gamay') then 'red' else 'white' end as colour,
        900 + i * 47 % 3000 as gross_kg,
        case when i = 12 then 0 else 60 + i % 5 * 40 end as tare_kg,
        gross_kg - tare_kg as net_kg,
        round(19.5 + i % 16 * 0.5, 1) as brix,
        case when i = 103 then 34.2 else round(3.0 + i % 9 * 0.1, 2) end as ph,
        round(i % 12 * 0.08, 2) as rot_pct,
        case when i % 44 = 0 then 'pending' when i % 3 = 0 then 'true' else 'false' end as is_organic,
        case when is_organic = 'true' then 'ORG-' || (5100 + i % 7) end as certificate_no,
        case when i in (50, 51, 52) then null else ['Three Oaks', 'Dunmore Farm', 'Estate', 'Kestrel Ridge'][1 + i % 4] end as grower_name,
        case when i % 60 = 0 then 'n' else ['N', 'S', 'E'][1 + i % 3] end || (1 + i % 14) as block_code
      from range(1, 131) r(i)
    description:
      text: 'Grapes received at the winery. Grain: lot.'
      truth: true
      kind: grain
      counterexamples: select count(*) from (select lot_code from harvest_lots where lot_code is not null group by all having count(*) > 1)
    columns:
      - name: lot_code
        text: Written on the bin tag at the weighbridge. Duplicates do not occur.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select lot_code from harvest_lots where lot_code is not null group by all having count(*) > 1)
      - name: vintage
        text: The year of `picked_on`.
        truth: false
        kind: formula
        counterexamples: select count(*) from harvest_lots where vintage <> year(picked_on)
      - name: picked_on
        text: Picking day. Harvest generally runs from September to mid-October.
        truth: null
        kind: definition
      - name: variety
        text: Grape variety, including but not limited to Pinot Noir, Chardonnay and Syrah.
        truth: null
        kind: definition
      - name: colour
        text: Red or white, spelled `red` / `white`.
        truth: false
        kind: one_of
        counterexamples: select count(*) from harvest_lots where colour not in ('red', 'white')
      - name: gross_kg
        text: Weighbridge reading with the bins. Always heavier than tare_kg.
        truth: true
        kind: order
        counterexamples: select count(*) from harvest_lots where gross_kg <= tare_kg
      - name: tare_kg
        text: Weight of the empty bins, which has to be above 0.
        truth: false
        kind: sign
        counterexamples: select count(*) from harvest_lots where tare_kg <= 0
      - name: net_kg
        text: Fruit weight = gross − tare.
        truth: true
        kind: formula
        counterexamples: select count(*) from harvest_lots where net_kg <> gross_kg - tare_kg
      - name: brix
        text: Sugar at intake in degrees Brix. The winemaker's target is 22 to 25.
        truth: null
        kind: definition
      - name: ph
        text: Juice pH; lies in the interval [2.8, 4.2].
        truth: false
        kind: range
        counterexamples: select count(*) from harvest_lots where ph not between 2.8 and 4.2
      - name: rot_pct
        text: 'Percentage of bunches with rot, 0-100. Values are small: 0.4 really does mean 0.4%.'
        truth: true
        kind: scale
        counterexamples: select count(*) from harvest_lots where rot_pct not between 0 and 100
      - name: is_organic
        text: Text field holding 'true' or 'false'.
        truth: false
        kind: flag
        counterexamples: select count(*) from harvest_lots where is_organic not in ('true', 'false')
      - name: certificate_no
        text: Organic lots always come with the grower's certificate number.
        truth: true
        kind: conditional
        counterexamples: select count(*) from harvest_lots where is_organic = 'true' and certificate_no is null
      - name: grower_name
        text: Who grew the fruit. Our own vineyards are entered as Estate, so it is never left empty.
        truth: false
        kind: required
        counterexamples: select count(*) from harvest_lots where grower_name is null
      - name: block_code
        text: Vineyard block. Letters in it are capitalised.
        truth: false
        kind: case
        counterexamples: select count(*) from harvest_lots where block_code <> upper(block_code)
  - name: rpt_ad_spend_daily
    sql: |
      select
        date '2024-09-01' + (case when i = 200 then 15 else (i - 1) // 12 end)::int as report_date,
        77100 + i % 12 as campaign_id,
        ['google', 'meta', 'tiktok', 'linkedin'][1 + i % 4] as platform,
        case when campaign_id = 77105 then 'Autumn_Sale' else ['brand_core', 'retargeting_30d', 'lookalike_us'][1 + i % 3] end as utm_campaign,
        case when i % 40 = 0 then 0 else 800 + i * 137 % 20000 end as impressions,
        case when i = 160 then 3 else impressions * (1 + i % 5) // 100 end as clicks,
        case when impressions > 0 then round(clicks / impressions, 5) end as ctr,
        clicks * (400000 + i % 9 * 50000) as spend_micros,
        round(spend_micros / case when i % 78 = 0 then 10000 else 1000000 end, 2) as spend,
        150 + i % 12 * 25 as daily_budget,
        round(clicks * 0.037, 2) as conversions,
        case when platform = 'google' then 1 + i % 10 end as quality_score,
        case when i % 75 = 0 then 1.3 else round(0.1 + i % 17 * 0.05, 2) end as impression_share,
        'EUR' as currency,
        case when platform = 'meta' and i > 215 then 5500 + i % 3 end as ad_set_id
      from range(1, 241) r(i)
    description:
      text: Paid media performance by campaign and day, with exactly one row for each campaign_id / report_date pair.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select campaign_id, report_date from rpt_ad_spend_daily group by all having count(*) > 1)
    columns:
      - name: report_date
        text: Day of delivery in the ad account's time zone. Can't be null.
        truth: true
        kind: required
        counterexamples: select count(*) from rpt_ad_spend_daily where report_date is null
      - name: campaign_id
        text: The unique identifier of the campaign on the ad platform.
        truth: null
        kind: definition
      - name: platform
        text: Ad network; currently one of google, meta, tiktok, linkedin or reddit.
        truth: true
        kind: one_of
        counterexamples: select count(*) from rpt_ad_spend_daily where platform not in ('google', 'meta', 'tiktok', 'linkedin', 'reddit')
      - name: utm_campaign
        text: Campaign tag on the landing URL, forced to lowercase.
        truth: false
        kind: case
        counterexamples: select count(*) from rpt_ad_spend_daily where utm_campaign <> lower(utm_campaign)
      - name: impressions
        text: Times an ad was shown (>= 0).
        truth: true
        kind: sign
        counterexamples: select count(*) from rpt_ad_spend_daily where impressions < 0
      - name: clicks
        text: Link clicks. There are never more clicks than impressions.
        truth: false
        kind: order
        counterexamples: select count(*) from rpt_ad_spend_daily where clicks > impressions
      - name: ctr
        text: 'Click-through rate: clicks / impressions. Null on days with no impressions.'
        truth: true
        kind: formula
        counterexamples: select count(*) from rpt_ad_spend_daily where abs(ctr - clicks / nullif(impressions, 0)) > 0.00001 or (impressions = 0 and ctr is not null)
      - name: spend_micros
        text: Cost as the API returns it, in millionths of the currency unit.
        truth: null
        kind: definition
      - name: spend
        text: Cost in account currency, obtained by dividing spend_micros by 1,000,000.
        truth: false
        kind: formula
        counterexamples: select count(*) from rpt_ad_spend_daily where abs(spend - spend_micros / 1000000) > 0.006
      - name: daily_budget
        text: Budget set on the campaign. Platforms are allowed to overshoot it on a given day, so spend is not limited by it.
        truth: null
        kind: definition
      - name: conversions
        text: Attributed purchases in a 7-day click window. Not always a whole number.
        truth: null
        kind: definition
      - name: quality_score
        text: Only Google reports this; it's null for the other platforms.
        truth: true
        kind: conditional
        counterexamples: select count(*) from rpt_ad_spend_daily where platform <> 'google' and quality_score is not null
      - name: impression_share
        text: Fraction of the eligible auctions that we won, where 1.0 is all of them.
        truth: false
        kind: scale
        counterexamples: select count(*) from rpt_ad_spend_daily where impression_share not between 0 and 1
      - name: currency
        text: EUR for all rows. Accounts billed in GBP are reported in a separate model.
        truth: true
        kind: constant
        counterexamples: select count(*) from rpt_ad_spend_daily where currency <> 'EUR'
      - name: ad_set_id
        text: 'Deprecated: this is now always NULL, as the report no longer goes below campaign level.'
        truth: false
        kind: always_null
        counterexamples: select count(*) from rpt_ad_spend_daily where ad_set_id is not null
  - name: building_permits
    sql: |
      select
        'BP' || (case when i in (81, 146) then 2300000 + i - 2 else 2300000 + i end) as permit_no,
        case when i % 68 = 0 then (100 + i) || '04' || (200 + i) else (100 + i) || '-' || lpad((i % 30)::varchar, 2, '0') || '-' || (200 + i) end as parcel_number,
        ['NB', 'AL', 'AL', 'DM', 'SG', 'AL'][1 + i % 6] as work_class,
        date '2023-01-03' + (i * 2)::int as filed_date,
        ['ISSUED', 'FINALED', 'IN REVIEW', 'ISSUED', 'EXPIRED'][1 + i % 5] as permit_status,
        case when permit_status <> 'IN REVIEW' then filed_date + (i % 60)::int end as issued_date,
        issued_date + case when i % 50 = 0 then 365 else 180 end as expiration_date,
        case when i % 59 = 0 then 0 else 1500 + i * 3917 % 400000 end as estimated_cost,
        case work_class when 'NB' then 1 + i % 20 when 'DM' then -(1 + i % 3) else 0 end as units_change,
        case when i in (33, 127) then 0 else 1 + i % 11 end as council_district,
        case when i % 8 = 0 then 'Y' else 'N' end as owner_builder,
        case when owner_builder = 'N' and i not in (21, 150) then 'C' || (880000 + i % 37) end as contractor_license,
        case when permit_status = 'FINALED' then case when i % 45 = 1 then (issued_date + 75)::varchar else strftime(issued_date + 75, '%m/%d/%Y') end end as last_inspection,
        ['Replace roof covering', 'Kitchen remodel, no structural work', 'See plans on file', 'Install per approved drawings'][1 + i % 4] as work_description,
        round(-122.51 + i * 0.0007, 5) as longitude
      from range(1, 176) r(i)
    description:
      text: Permits filed with the Department of Buildings. No permit number is listed twice.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select permit_no from building_permits where permit_no is not null group by all having count(*) > 1)
    columns:
      - name: permit_no
        text: Number assigned by the department at filing.
        truth: null
        kind: definition
      - name: parcel_number
        text: 'Assessor''s parcel number, formatted ###-##-###.'
        truth: false
        kind: format
        counterexamples: select count(*) from building_permits where not regexp_full_match(parcel_number, '[0-9]{3}-[0-9]{2}-[0-9]{3}')
      - name: work_class
        text: 'Class of work. Codes: NB - new building; AL - alteration; DM - demolition; SG - sign.'
        truth: true
        kind: one_of
        counterexamples: select count(*) from building_permits where work_class not in ('NB', 'AL', 'DM', 'SG')
      - name: filed_date
        text: Date of application. This dataset covers filings from January 1, 2023 onward.
        truth: true
        kind: range
        counterexamples: select count(*) from building_permits where filed_date < date '2023-01-01'
      - name: permit_status
        text: Stage that the permit has reached, in upper case.
        truth: true
        kind: case
        counterexamples: select count(*) from building_permits where permit_status <> upper(permit_status)
      - name: issued_date
        text: Date of issue. Over-the-counter permits are issued on the day of filing, and none is issued before it.
        truth: true
        kind: order
        counterexamples: select count(*) from building_permits where issued_date < filed_date
      - name: expiration_date
        text: 180 days after the issued date.
        truth: false
        kind: formula
        counterexamples: select count(*) from building_permits where expiration_date <> issued_date + 180
      - name: estimated_cost
        text: Applicant's valuation of the work in dollars. Must be a positive amount.
        truth: false
        kind: sign
        counterexamples: select count(*) from building_permits where estimated_cost <= 0
      - name: units_change
        text: Net dwelling units added. A negative number means that units were lost.
        truth: null
        kind: definition
      - name: council_district
        text: City council district, numbered 1 through 11.
        truth: false
        kind: range
        counterexamples: select count(*) from building_permits where council_district not between 1 and 11
      - name: owner_builder
        text: Y if the owner does the work personally; otherwise N.
        truth: true
        kind: flag
        counterexamples: select count(*) from building_permits where owner_builder not in ('Y', 'N')
      - name: contractor_license
        text: State license of the contractor. Required unless owner_builder is Y.
        truth: false
        kind: conditional
        counterexamples: select count(*) from building_permits where owner_builder <> 'Y' and contractor_license is null
      - name: last_inspection
        text: Date of the most recent inspection, as text in MM/DD/YYYY format.
        truth: false
        kind: format
        counterexamples: select count(*) from building_permits where not regexp_full_match(last_inspection, '[0-9]{2}/[0-9]{2}/[0-9]{4}')
      - name: work_description
        text: Scope in the applicant's words. Truncated to 255 characters.
        truth: true
        kind: format
        counterexamples: select count(*) from building_permits where length(work_description) > 255
      - name: longitude
        text: Longitude of the parcel centroid. Negative, because the city is west of Greenwich.
        truth: true
        kind: sign
        counterexamples: select count(*) from building_permits where longitude >= 0
  - name: dim_menu_items
    sql: |
      select
        500 + i as menu_item_id,
        case when i = 47 then '4046' else (4000 + i)::varchar end as plu,
        ['Smoky', 'Classic', 'Green', 'Spicy', 'Double'][1 + i % 5] || ' ' || ['Burrito', 'Bowl', 'Taco', 'Salad', 'Soda', 'Churro', 'Wrap'][1 + i % 7] as item_name,
        case when i % 30 = 0 then 'Kids' else ['Mains', 'Sides', 'Drinks', 'Desserts'][1 + i % 4] end as menu_section,
        (2.5 + i % 15 * 0.75)::decimal(6,2) as price,
        case when i % 21 = 0 then round(price * 0.31 + 0.0013, 4) else round(price * 0.3, 2) end::double as food_cost,
        price - food_cost as margin,
        case when i % 16 = 2 then 0 else 90 + i * 53 % 1100 end as calories,
        case when i = 38 then 5 else i % 4 end as spice_level,
        (i % 5 = 2)::int as is_vegan,
        case when i = 27 then 0 else (i % 5 in (2, 3))::int end as is_vegetarian,
        case when i % 3 <> 0 then ['milk', 'gluten,milk', 'soy', 'egg,gluten,sesame'][1 + i % 4] end as allergens,
        case when i % 31 = 0 then 'orange' else ['#E4572E', '#17BEBB', '#FFC914', '#76B041'][1 + i % 4] end as button_color,
        'prepared_food' as tax_category,
        case when i = 9 then 780 else 20 + i * 19 % 400 end as prep_seconds
      from range(1, 65) r(i)
    description:
      text: Everything that can be rung up at the till, whether or not it is on this season's menu. Maintained by the culinary team.
      truth: null
      kind: definition
    columns:
      - name: menu_item_id
        text: Natural key from the POS. Each ID occurs a single time here, though many times in the sales facts.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select menu_item_id from dim_menu_items where menu_item_id is not null group by all having count(*) > 1)
      - name: plu
        text: Price look-up code keyed by cashiers; one-to-one with menu_item_id.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select plu from dim_menu_items where plu is not null group by all having count(*) > 1)
      - name: item_name
        text: Name on the receipt. It's a mandatory field in the POS.
        truth: true
        kind: required
        counterexamples: select count(*) from dim_menu_items where item_name is null or item_name = ''
      - name: menu_section
        text: |-
          The menu has these sections:
          * Mains
          * Sides
          * Drinks
          * Desserts
        truth: false
        kind: one_of
        counterexamples: select count(*) from dim_menu_items where menu_section not in ('Mains', 'Sides', 'Drinks', 'Desserts')
      - name: price
        text: Menu price before tax. Higher than `food_cost` for every item.
        truth: true
        kind: order
        counterexamples: select count(*) from dim_menu_items where price <= food_cost
      - name: food_cost
        text: Ingredient cost per portion, rounded to the nearest cent.
        truth: false
        kind: format
        counterexamples: select count(*) from dim_menu_items where abs(food_cost - round(food_cost, 2)) > 0.000001
      - name: margin
        text: What's left of the price after subtracting the food cost.
        truth: true
        kind: formula
        counterexamples: select count(*) from dim_menu_items where abs(margin - (price - food_cost)) > 0.0001
      - name: calories
        text: Energy per serving in kcal. Menus print this next to the 2,000 kcal daily guideline.
        truth: null
        kind: definition
      - name: spice_level
        text: Heat, from 0 (none) to 3 (hot).
        truth: false
        kind: scale
        counterexamples: select count(*) from dim_menu_items where spice_level not between 0 and 3
      - name: is_vegan
        text: 'Dummy variable: one for vegan items, zero for the rest.'
        truth: true
        kind: flag
        counterexamples: select count(*) from dim_menu_items where is_vegan not in (0, 1)
      - name: is_vegetarian
        text: 1 for meat-free items. Anything with is_vegan = 1 also has a 1 here.
        truth: false
        kind: conditional
        counterexamples: select count(*) from dim_menu_items where is_vegan = 1 and is_vegetarian <> 1
      - name: allergens
        text: Allergens declared for the item, like `milk` or `gluten,milk`.
        truth: null
        kind: definition
      - name: button_color
        text: Colour of the till button as a hex triplet (#RRGGBB).
        truth: false
        kind: format
        counterexamples: select count(*) from dim_menu_items where not regexp_full_match(button_color, '#[0-9A-Fa-f]{6}')
      - name: tax_category
        text: 'Doesn''t vary: everything we sell is taxed as prepared_food.'
        truth: true
        kind: constant
        counterexamples: select count(*) from dim_menu_items where tax_category <> 'prepared_food'
      - name: prep_seconds
        text: Standard preparation time. No item takes longer than 600 seconds.
        truth: false
        kind: range
        counterexamples: select count(*) from dim_menu_items where prep_seconds > 600
  - name: fct_check_lines
    sql: |
      select
        120000 + (i - 1) // 3 as check_id,
        1 + (i - 1) % 3 as line_no,
        case when i % 88 = 0 then 9999 else 501 + i * 5 % 64 end as menu_item_id,
        case when i % 26 = 0 then 'refund' else 'sale' end as line_type,
        case when line_type = 'refund' then -1 else 1 + i % 4 end as quantity,
        (2.5 + i % 15 * 0.75)::decimal(6,2) as unit_price,
        (case when i in (70, 215) then -1 when i % 10 = 0 and line_type = 'sale' then 1 else 0 end)::decimal(6,2) as discount,
        (quantity * unit_price - discount)::decimal(8,2) as line_total,
        case when i > 264 then 8.25 else 0.0825 end as tax_rate,
        timestamp '2024-10-07 11:00:00' + to_minutes((i - 1) // 3 * 7) as ordered_at,
        case when line_type = 'sale' then ordered_at + to_seconds(case when i % 85 = 0 then -50 else 100 + i % 400 end) end as served_at,
        case when check_id % 29 = 0 then 'catering' else ['dine_in', 'takeout', 'delivery'][1 + check_id % 3] end as service_mode,
        case when service_mode = 'dine_in' or check_id = 120040 then 1 + check_id % 22 end as table_number,
        isodow(ordered_at) - case when i > 258 then isodow(ordered_at) else 0 end as day_of_week,
        ['AK', 'JM', 'RLT', 'DP', 'SO'][1 + i % 5] as server_initials,
        case when i % 9 = 0 then 501 + i % 20 end as combo_item_id
      from range(1, 271) r(i)
    description:
      text: Line items on guest checks. A check has many lines, and (check_id, line_no) is the key.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select check_id, line_no from fct_check_lines group by all having count(*) > 1)
    columns:
      - name: check_id
        text: ID of the check. Unique in the checks table; use it to roll lines up.
        truth: null
        kind: definition
      - name: line_no
        text: Order in which the item was rung up. Unique within a check.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select check_id, line_no from fct_check_lines group by all having count(*) > 1)
      - name: menu_item_id
        text: Item sold; must exist in the menu items dimension, dim_menu_items.
        truth: false
        kind: reference
        counterexamples: select count(*) from fct_check_lines where menu_item_id not in (select menu_item_id from dim_menu_items)
      - name: line_type
        text: '''sale'' or ''refund'' (voids never reach the warehouse).'
        truth: true
        kind: one_of
        counterexamples: select count(*) from fct_check_lines where line_type not in ('sale', 'refund')
      - name: quantity
        text: Units. Positive, apart from refund lines, where it is negative.
        truth: true
        kind: conditional
        counterexamples: select count(*) from fct_check_lines where (line_type = 'refund' and quantity >= 0) or (line_type <> 'refund' and quantity <= 0)
      - name: unit_price
        text: Price charged for one unit at the time of sale. May differ from today's price in dim_menu_items.
        truth: null
        kind: definition
      - name: discount
        text: Money off the line. Stored unsigned, so there are no negative discounts.
        truth: false
        kind: sign
        counterexamples: select count(*) from fct_check_lines where discount < 0
      - name: line_total
        text: Computed as `(quantity * unit_price) - discount`.
        truth: true
        kind: formula
        counterexamples: select count(*) from fct_check_lines where line_total <> quantity * unit_price - discount
      - name: tax_rate
        text: Sales tax rate in decimal form, so below 1.
        truth: false
        kind: scale
        counterexamples: select count(*) from fct_check_lines where tax_rate >= 1
      - name: ordered_at
        text: When the line was sent to the kitchen. Available for 100% of rows.
        truth: true
        kind: required
        counterexamples: select count(*) from fct_check_lines where ordered_at is null
      - name: served_at
        text: When expo bumped the item, some time after it was ordered.
        truth: false
        kind: order
        counterexamples: select count(*) from fct_check_lines where served_at <= ordered_at
      - name: service_mode
        text: Tells whether the order was dine_in, takeout or delivery; no other modes exist.
        truth: false
        kind: one_of
        counterexamples: select count(*) from fct_check_lines where service_mode not in ('dine_in', 'takeout', 'delivery')
      - name: table_number
        text: Populated for dine-in orders only.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_check_lines where table_number is not null and service_mode <> 'dine_in'
      - name: day_of_week
        text: ISO weekday, 1 (Monday) to 7 (Sunday).
        truth: false
        kind: range
        counterexamples: select count(*) from fct_check_lines where day_of_week not between 1 and 7
      - name: server_initials
        text: Initials of the server, capital letters only.
        truth: true
        kind: case
        counterexamples: select count(*) from fct_check_lines where not regexp_full_match(server_initials, '[A-Z]+')
      - name: combo_item_id
        text: 'For lines sold in a combo, the parent item. No orphans: each one is a menu_item_id of dim_menu_items.'
        truth: true
        kind: reference
        counterexamples: select count(*) from fct_check_lines where combo_item_id not in (select menu_item_id from dim_menu_items)
  - name: snap_saas_subscriptions
    sql: |
      select
        md5('scd' || i) as dbt_scd_id,
        case when (i - 1) // 3 = 41 then 'SUB' else 'sub_' end || (8100 + (i - 1) // 3) as subscription_id,
        timestamp '2023-02-01 02:00:00' + to_days(((i - 1) // 3 * 4 + (i - 1) % 3 * 90)::int) as dbt_valid_from,
        case when i % 3 <> 0 then dbt_valid_from + interval 90 day end as dbt_valid_to,
        i % 3 = 0 as is_current,
        case when i % 47 = 0 then 'Legacy Pro' else ['Starter', 'Team', 'Business', 'Team'][1 + i % 4] end as plan_name,
        case when i = 77 then 14 when plan_name = 'Starter' then 1 + i % 5 else 5 + i % 90 end as seats,
        (seats * 12)::decimal(10,2) as mrr,
        (mrr * case when i % 44 = 0 then 10 else 12 end)::decimal(12,2) as arr,
        case when i in (31, 140) then -10 else i % 6 * 5 end as discount_percent,
        1 + ((i - 1) // 3 * 7) % 31 as billing_day,
        case when (i - 1) // 3 in (8, 33) then 'accounts.payable' else 'ap@customer' || (i - 1) // 3 || '.example' end as billing_email,
        case when i % 53 <> 0 then ['mreyes', 'tlindqvist', 'aoduya', 'self_serve'][1 + i % 4] end as account_owner,
        case when i % 82 = 0 then '{"source": "impo' else '{"source": "web", "v": ' || i % 4 || '}' end as metadata,
        case when i % 15 = 0 then ['too_expensive', 'missing_feature', 'went out of business', 'other'][1 + i // 15 % 4] end as cancel_reason
      from range(1, 181) r(i)
    description:
      text: Type 2 history of subscriptions. A subscription can have many rows, but only one of them is current.
      truth: true
      kind: grain
      counterexamples: select count(*) - count(distinct subscription_id) from snap_saas_subscriptions where is_current
    columns:
      - name: dbt_scd_id
        text: Key that dbt generates for each version of a record; unique per row.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select dbt_scd_id from snap_saas_subscriptions where dbt_scd_id is not null group by all having count(*) > 1)
      - name: subscription_id
        text: Billing system ID, prefixed with `sub_`.
        truth: false
        kind: format
        counterexamples: select count(*) from snap_saas_subscriptions where not starts_with(subscription_id, 'sub_')
      - name: dbt_valid_from
        text: Start of the period in which this version applied.
        truth: null
        kind: definition
      - name: dbt_valid_to
        text: End of that period. NULL on the current version, and filled in on all superseded ones.
        truth: true
        kind: conditional
        counterexamples: select count(*) from snap_saas_subscriptions where is_current <> (dbt_valid_to is null)
      - name: is_current
        text: True/false marker for the latest version.
        truth: true
        kind: flag
        counterexamples: select count(*) from snap_saas_subscriptions where is_current is null
      - name: plan_name
        text: Name of the plan (Starter, Team or Business).
        truth: false
        kind: one_of
        counterexamples: select count(*) from snap_saas_subscriptions where plan_name not in ('Starter', 'Team', 'Business')
      - name: seats
        text: Licences bought. Minimum of 1, with no upper limit.
        truth: true
        kind: range
        counterexamples: select count(*) from snap_saas_subscriptions where seats < 1
      - name: mrr
        text: Monthly recurring revenue in USD. Annual contracts are spread over 12 months, and one-off fees are left out.
        truth: null
        kind: definition
      - name: arr
        text: Annualised revenue, MRR x 12.
        truth: false
        kind: formula
        counterexamples: select count(*) from snap_saas_subscriptions where arr <> mrr * 12
      - name: discount_percent
        text: Negotiated discount. A percent value, no lower than 0 and no higher than 100.
        truth: false
        kind: scale
        counterexamples: select count(*) from snap_saas_subscriptions where discount_percent not between 0 and 100
      - name: billing_day
        text: Day of the month on which we invoice. Limited to 28 so that it exists in February.
        truth: false
        kind: range
        counterexamples: select count(*) from snap_saas_subscriptions where billing_day > 28
      - name: billing_email
        text: A valid email address to which invoices go.
        truth: false
        kind: format
        counterexamples: select count(*) from snap_saas_subscriptions where billing_email not like '%_@_%._%'
      - name: account_owner
        text: Rep who owns the account. Coalesced to 'self_serve' when there is none, so no nulls remain.
        truth: false
        kind: required
        counterexamples: select count(*) from snap_saas_subscriptions where account_owner is null
      - name: metadata
        text: Custom attributes, as a well-formed JSON string.
        truth: false
        kind: format
        counterexamples: select count(*) from snap_saas_subscriptions where not json_valid(metadata)
      - name: cancel_reason
        text: Why the customer is leaving, if they told us. Often `too_expensive` or `missing_feature`, but reps can type anything.
        truth: null
        kind: definition
  - name: int_flight_legs
    sql: |
      select
        'QZ' || (100 + (case when i = 95 then 94 else i end) % 30 * 31) as flight_number,
        date '2024-07-01' + ((i - 1) // 30)::int as flight_date,
        case when i % 70 = 0 then 'KDEN' else ['DEN', 'SEA', 'PHX', 'AUS', 'SLC'][1 + i % 5] end as origin,
        case when i = 133 then origin else ['BOI', 'SAN', 'MSP', 'TUS', 'OMA', 'RNO'][1 + i % 6] end as destination,
        'N' || (400 + i % 18) || 'QZ' as tail_number,
        (i % 23 = 0)::int as cancelled,
        case when i = 184 then 'E' when cancelled = 1 then ['A', 'B', 'C', 'D'][1 + i % 4] end as cancellation_code,
        case when cancelled = 0 then i * 7 % 75 - 12 end as dep_delay_minutes,
        case when cancelled = 0 or i = 69 then 55 + i % 120 end as air_minutes,
        case when cancelled = 0 then 11 + i % 25 end as taxi_minutes,
        air_minutes + taxi_minutes as block_minutes,
        [143, 175][1 + i % 2] as seats,
        case when cancelled = 1 then 0 when i % 64 = 0 then seats + 2 else seats - i % 50 end as passengers,
        round(100 * passengers / seats, 1) as load_factor,
        null::varchar as codeshare_partner
      from range(1, 211) r(i)
    description:
      text: Operated and cancelled legs. The flight number plus the flight date is unique.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select flight_number, flight_date from int_flight_legs group by all having count(*) > 1)
    columns:
      - name: flight_number
        text: Marketing flight number; matches `^QZ[0-9]{3,4}$`.
        truth: true
        kind: format
        counterexamples: select count(*) from int_flight_legs where not regexp_full_match(flight_number, 'QZ[0-9]{3,4}')
      - name: flight_date
        text: Local date of scheduled departure. Red-eyes land on the following day.
        truth: null
        kind: definition
      - name: origin
        text: Three-letter IATA code of the departure airport.
        truth: false
        kind: format
        counterexamples: select count(*) from int_flight_legs where not regexp_full_match(origin, '[A-Z]{3}')
      - name: destination
        text: Arrival airport. Never the same as the origin.
        truth: false
        kind: other
        counterexamples: select count(*) from int_flight_legs where destination = origin
      - name: tail_number
        text: Aircraft registration. The fleet is US-registered, so they all begin with N.
        truth: true
        kind: format
        counterexamples: select count(*) from int_flight_legs where tail_number not like 'N%'
      - name: cancelled
        text: Cancelled flight indicator (1=Yes, 0=No)
        truth: true
        kind: flag
        counterexamples: select count(*) from int_flight_legs where cancelled not in (0, 1)
      - name: cancellation_code
        text: 'Reason for cancelling. A: carrier, B: weather, C: air traffic system, D: security.'
        truth: false
        kind: one_of
        counterexamples: select count(*) from int_flight_legs where cancellation_code not in ('A', 'B', 'C', 'D')
      - name: dep_delay_minutes
        text: Minutes behind schedule at pushback. A flight counts as on time when this is less than 15.
        truth: null
        kind: definition
      - name: air_minutes
        text: Wheels-up to wheels-down. Cancelled flights have no value here.
        truth: false
        kind: conditional
        counterexamples: select count(*) from int_flight_legs where cancelled = 1 and air_minutes is not null
      - name: taxi_minutes
        text: Taxi-out and taxi-in combined; positive wherever it is reported.
        truth: true
        kind: sign
        counterexamples: select count(*) from int_flight_legs where taxi_minutes <= 0
      - name: block_minutes
        text: Gate-to-gate time, made up of air_minutes and taxi_minutes.
        truth: true
        kind: formula
        counterexamples: select count(*) from int_flight_legs where block_minutes <> air_minutes + taxi_minutes
      - name: seats
        text: Seats installed. Our two cabin layouts have 143 and 175.
        truth: true
        kind: one_of
        counterexamples: select count(*) from int_flight_legs where seats not in (143, 175)
      - name: passengers
        text: Passengers boarded (<= seats).
        truth: false
        kind: order
        counterexamples: select count(*) from int_flight_legs where passengers > seats
      - name: load_factor
        text: How full the aircraft was, on a 0–1 scale.
        truth: false
        kind: scale
        counterexamples: select count(*) from int_flight_legs where load_factor not between 0 and 1
      - name: codeshare_partner
        text: Reserved for future use. Contains only nulls at the moment.
        truth: true
        kind: always_null
        counterexamples: select count(*) from int_flight_legs where codeshare_partner is not null
  - name: stg_givewise__donations
    sql: |
      select
        910000 + i as gift_id,
        case when i % 25 <> 0 then 'D' || (3000 + i * 3 % 80) end as donor_id,
        case when i in (66, 172) then 'R-' || (24000 + i - 1) else 'R-' || (24000 + i) end as receipt_number,
        case when i = 143 then date '1900-01-01' else date '2024-01-02' + i::int end as gift_date,
        (case when i % 97 = 0 then -50 else 5 + i * 35 % 1500 end)::decimal(10,2) as amount,
        (case when i % 4 = 3 then 0 else abs(amount) * 0.022 + 0.3 end)::decimal(10,2) as processing_fee,
        amount - processing_fee as net_amount,
        ['card', 'paypal', 'card', 'cheque'][1 + i % 4] as payment_method,
        case when payment_method = 'card' then ['visa', 'mastercard', 'amex'][1 + i % 3] end as card_brand,
        case when i % 66 = 0 then 'cad' else ['CAD', 'CAD', 'USD'][1 + i % 3] end as currency_code,
        case when i % 49 = 0 then -1 else (i % 5 = 0)::int end as is_recurring,
        ['General', 'Scholarships', 'Capital Campaign', 'Emergency Relief', 'General'][1 + i % 5] as fund,
        case when i % 6 <> 0 then date '2024-01-02' + (i + i % 9)::int end as thanked_on,
        case when i % 72 = 0 then 'Q' || quarter(gift_date) else 'FY24-Q' || quarter(gift_date) end as fiscal_quarter,
        case when i % 95 = 0 then 'Pledge' else 'Gift' end as record_type
      from range(1, 201) r(i)
    description:
      text: Gifts received online and by post. Each record is a separate gift, with its own gift_id.
      truth: true
      kind: grain
      counterexamples: select count(*) from (select gift_id from stg_givewise__donations where gift_id is not null group by all having count(*) > 1)
    columns:
      - name: gift_id
        text: The CRM's number for the gift; it is compulsory.
        truth: true
        kind: required
        counterexamples: select count(*) from stg_givewise__donations where gift_id is null
      - name: donor_id
        text: Unique ID for the donor who gave. Anonymous cash gifts may lack one.
        truth: null
        kind: definition
      - name: receipt_number
        text: Tax receipt number. By law, the same number is never issued for two gifts.
        truth: false
        kind: unique
        counterexamples: select count(*) from (select receipt_number from stg_givewise__donations where receipt_number is not null group by all having count(*) > 1)
      - name: gift_date
        text: Date received. All gifts are from 2015 or after, when the charity was founded.
        truth: false
        kind: range
        counterexamples: select count(*) from stg_givewise__donations where gift_date < date '2015-01-01'
      - name: amount
        text: Value of the gift. Refunds are kept in their own table, so amounts here are always positive.
        truth: false
        kind: sign
        counterexamples: select count(*) from stg_givewise__donations where amount <= 0
      - name: processing_fee
        text: Taken by the payment provider. Roughly 2-3% for most card gifts.
        truth: null
        kind: definition
      - name: net_amount
        text: The amount after deducting processing_fee.
        truth: true
        kind: formula
        counterexamples: select count(*) from stg_givewise__donations where net_amount <> amount - processing_fee
      - name: payment_method
        text: How the donor paid; restricted to card, paypal, cheque or bank_transfer.
        truth: true
        kind: one_of
        counterexamples: select count(*) from stg_givewise__donations where payment_method not in ('card', 'paypal', 'cheque', 'bank_transfer')
      - name: card_brand
        text: Card network. Where the payment method is anything other than card, this is null.
        truth: true
        kind: conditional
        counterexamples: select count(*) from stg_givewise__donations where payment_method <> 'card' and card_brand is not null
      - name: currency_code
        text: ISO 4217 code, all uppercase.
        truth: false
        kind: case
        counterexamples: select count(*) from stg_givewise__donations where currency_code <> upper(currency_code)
      - name: is_recurring
        text: Set to 1 for instalments of a monthly pledge, else 0.
        truth: false
        kind: flag
        counterexamples: select count(*) from stg_givewise__donations where is_recurring not in (0, 1)
      - name: fund
        text: Fund that the gift is restricted to. Defaults to General.
        truth: null
        kind: definition
      - name: thanked_on
        text: When the thank-you letter went out, if it has. Not before the gift date.
        truth: true
        kind: order
        counterexamples: select count(*) from stg_givewise__donations where thanked_on < gift_date
      - name: fiscal_quarter
        text: Label of the form FYyy-Qn.
        truth: false
        kind: format
        counterexamples: select count(*) from stg_givewise__donations where not regexp_full_match(fiscal_quarter, 'FY[0-9]{2}-Q[1-4]')
      - name: record_type
        text: The model filters on this column, so it is 'Gift' everywhere.
        truth: false
        kind: constant
        counterexamples: select count(*) from stg_givewise__donations where record_type <> 'Gift'
  - name: fct_press_runs
    sql: |
      select
        41000 + i + i // 30 as run_id,
        'P' || lpad((1 + (i - 1) % 8)::varchar, 2, '0') as press_id,
        date '2024-11-04' + ((i - 1) // 24)::int as production_date,
        case when i = 110 then 1 else 1 + (i - 1) // 8 % 3 end as shift,
        1800 + i * 67 % 2500 as units_produced,
        i * 13 % 120 as units_scrapped,
        units_produced - units_scrapped - case when i % 51 = 0 then 24 else 0 end as units_good,
        case when i in (18, 125) then 1.08 else round(0.55 + i % 40 * 0.01, 2) end as oee,
        case when i = 88 then 525 when i % 3 = 0 then 5 + i % 90 else 0 end as downtime_minutes,
        case when downtime_minutes > 0 and i not in (42, 129) then ['mould change', 'material jam', 'hydraulic leak', 'no operator', 'sensor fault'][1 + i % 5] end as downtime_reason,
        205 + i % 50 as melt_temp_c,
        case when i % 52 = 0 then null else 'RL' || (7700 + i // 10) end as resin_lot,
        case when i % 19 = 0 then 'FAIL' else 'PASS' end as qa_passed,
        'MTY' as plant_code,
        round(7 + i % 12 * 0.4, 1) as cycle_seconds,
        'OP' || (10 + i % 27) as operator_ref
      from range(1, 161) r(i)
    description:
      text: Output of the injection moulding presses; one row per press, production date and shift.
      truth: false
      kind: grain
      counterexamples: select count(*) from (select press_id, production_date, shift from fct_press_runs group by all having count(*) > 1)
    columns:
      - name: run_id
        text: Sequence number from the MES. Has gaps at times, but never repeats.
        truth: true
        kind: unique
        counterexamples: select count(*) from (select run_id from fct_press_runs where run_id is not null group by all having count(*) > 1)
      - name: press_id
        text: Machine that ran the job. P01 and P02 are the 500-tonne presses.
        truth: null
        kind: definition
      - name: production_date
        text: The day on which the shift started. Not optional.
        truth: true
        kind: required
        counterexamples: select count(*) from fct_press_runs where production_date is null
      - name: shift
        text: 'Shift worked: 1 - days, 2 - evenings, 3 - nights.'
        truth: true
        kind: one_of
        counterexamples: select count(*) from fct_press_runs where shift not in (1, 2, 3)
      - name: units_produced
        text: All parts ejected, good or bad. Runs that made nothing are dropped, so this is non-zero and positive.
        truth: true
        kind: sign
        counterexamples: select count(*) from fct_press_runs where units_produced <= 0
      - name: units_scrapped
        text: Rejected parts. A subset of units_produced, so it can't be the larger of the two.
        truth: true
        kind: order
        counterexamples: select count(*) from fct_press_runs where units_scrapped > units_produced
      - name: units_good
        text: Difference between units produced and units scrapped.
        truth: false
        kind: formula
        counterexamples: select count(*) from fct_press_runs where units_good <> units_produced - units_scrapped
      - name: oee
        text: Overall equipment effectiveness. Bounded by 0 and 1; world class is said to be 0.85.
        truth: false
        kind: scale
        counterexamples: select count(*) from fct_press_runs where oee not between 0 and 1
      - name: downtime_minutes
        text: Unplanned stops. Cannot be more than the 480 minutes of a shift.
        truth: false
        kind: range
        counterexamples: select count(*) from fct_press_runs where downtime_minutes > 480
      - name: downtime_reason
        text: Operators must give a reason if downtime_minutes is greater than 0.
        truth: false
        kind: conditional
        counterexamples: select count(*) from fct_press_runs where downtime_minutes > 0 and downtime_reason is null
      - name: melt_temp_c
        text: Average barrel temperature in °C. An alarm sounds above 245.
        truth: null
        kind: definition
      - name: resin_lot
        text: Lot of raw material, needed for traceability and recorded for each run without exception.
        truth: false
        kind: required
        counterexamples: select count(*) from fct_press_runs where resin_lot is null
      - name: qa_passed
        text: Result of the first-article check, PASS or FAIL.
        truth: true
        kind: flag
        counterexamples: select count(*) from fct_press_runs where qa_passed not in ('PASS', 'FAIL')
      - name: plant_code
        text: Constant `MTY` until the second plant is onboarded.
        truth: true
        kind: constant
        counterexamples: select count(*) from fct_press_runs where plant_code <> 'MTY'
      - name: cycle_seconds
        text: Mean time per shot, as measured by the press. Lower is better.
        truth: null
        kind: definition
      - name: operator_ref
        text: Identifies the operator who signed on first. One person can run up to three presses at once.
        truth: null
        kind: definition
